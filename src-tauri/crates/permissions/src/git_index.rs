//! The list of tracked files, read from git's index: running git would cost milliseconds, and could start
//! what the repository's configuration names.

use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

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
    pub(crate) fn looks_unchanged(&self) -> bool {
        self.path.symlink_metadata().is_ok_and(|about| {
            about.len() == u64::from(self.size)
                && about.modified().is_ok_and(|time| time == UNIX_EPOCH + self.modified)
        })
    }
}

/// Where the index of the work tree at `root` is, or would be.
pub(crate) fn file_of(root: &Path) -> Option<PathBuf> {
    let mut git = root.join(".git");
    if !git.is_dir() {
        git = root.join(str::from_utf8(&read(&git)?).ok()?.strip_prefix("gitdir:")?.trim());
    }
    Some(git.join("index"))
}

/// The entries, with their paths under `root`. `None` if the index is there but cannot be understood.
pub fn entries(index: &Path, root: &Path) -> Option<Vec<Entry>> {
    if !index.try_exists().ok()? {
        return Some(Vec::new());
    }
    let bytes = read(index)?;
    // Nothing in the file says whether its hashes are SHA-1 or SHA-256.
    parse(&bytes, 20, root).or_else(|| parse(&bytes, 32, root))
}

/// Opening a pipe would wait for ever.
fn read(file: &Path) -> Option<Vec<u8>> {
    file.metadata().ok().filter(|about| about.is_file() && about.len() <= MAX_BYTES)?;
    std::fs::read(file).ok()
}

/// Versions 2 to 4, as in `gitformat-index(5)`.
fn parse(bytes: &[u8], hash: usize, root: &Path) -> Option<Vec<Entry>> {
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
        #[cfg(unix)]
        let path = root.join(<std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(&name));
        #[cfg(not(unix))]
        let path = root.join(&*String::from_utf8_lossy(&name));
        entries.push(Entry {
            path,
            is_link: mode >> 12 == 0o12,
            is_executable: mode & 0o100 != 0,
            modified: Duration::new(number(start + 8)?.into(), number(start + 12)?),
            size: number(start + 36)?,
        });
        start = if version == 4 { at + length + 1 } else { start + (at + length - start + 8) / 8 * 8 };
    }
    // A split index keeps most of its entries in another file.
    (!bytes.get(start..)?.starts_with(b"link")).then_some(entries)
}
