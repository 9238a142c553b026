//! The tracked files, from git's index.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use belay_os::paths::{from_bytes, read_small};

use crate::Repository;

/// Enough for millions of files.
const MAX_BYTES: u64 = 512 << 20;

#[derive(Debug, Clone)]
pub struct Entry {
    pub path: PathBuf,
    pub is_link: bool,
    pub is_executable: bool,
    /// Since 1970.
    pub modified: Duration,
    pub size: u32,
}

impl Entry {
    /// By time and size, as git itself first checks.
    pub fn looks_unchanged(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|about| {
            about.len() == u64::from(self.size)
                && about.modified().is_ok_and(|time| time == UNIX_EPOCH + self.modified)
        })
    }
}

impl Repository {
    /// Where the index is, or would be.
    pub fn index_file(&self) -> PathBuf {
        self.own.join("index")
    }

    /// The entries that are `wanted`. `None` if the index is there but cannot be understood.
    pub fn tracked(&self, mut wanted: impl FnMut(&Entry) -> bool) -> Option<Vec<Entry>> {
        if !self.index_file().try_exists().ok()? {
            return Some(Vec::new());
        }
        let bytes = read_small(&self.index_file(), MAX_BYTES)?;
        // Nothing in the file says whether its hashes are SHA-1 or SHA-256.
        [20, 32].into_iter().find_map(|hash| parse(&bytes, hash, &self.work, &mut wanted))
    }
}

/// Versions 2 to 4, as in `gitformat-index(5)`.
fn parse(
    bytes: &[u8],
    hash: usize,
    root: &Path,
    mut wanted: impl FnMut(&Entry) -> bool,
) -> Option<Vec<Entry>> {
    let number = |at: usize| Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?));
    let version = number(4).filter(|version| bytes.starts_with(b"DIRC") && (2..=4).contains(version))?;
    let mut entries = Vec::new();
    let mut name = Vec::new();
    let mut start = 12;
    for _ in 0..number(8)? {
        let flags = (number(start + 40 + hash)? >> 16) as usize;
        let mut at = start + 42 + hash + if flags & 0x4000 == 0 { 0 } else { 2 };
        let mut dropped = name.len();
        if version == 4 {
            dropped = usize::from(bytes.get(at)? & 0x7f);
            while bytes.get(at)? & 0x80 != 0 {
                at += 1;
                dropped = (dropped + 1).checked_mul(128)? | usize::from(bytes.get(at)? & 0x7f);
            }
            at += 1;
        }
        let length = bytes.get(at..)?.iter().position(|byte| *byte == 0)?;
        name.truncate(name.len().checked_sub(dropped)?);
        name.extend_from_slice(&bytes[at..at + length]);
        if name.is_empty() || name.len().min(0xfff) != flags & 0xfff {
            return None;
        }
        let mode = number(start + 24)?;
        let entry = Entry {
            path: root.join(from_bytes(&name)),
            is_link: mode >> 12 == 0o12,
            is_executable: mode & 0o100 != 0,
            modified: Duration::new(number(start + 8)?.into(), number(start + 12)?),
            size: number(start + 36)?,
        };
        entries.extend(wanted(&entry).then_some(entry));
        start = if version == 4 { at + length + 1 } else { start + (at + length - start + 8) / 8 * 8 };
    }
    // A split index keeps most of its entries in another file.
    (!bytes.get(start..)?.starts_with(b"link")).then_some(entries)
}
