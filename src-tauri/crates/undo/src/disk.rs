//! Looking at the disk without following links, and the few changes to it that differ by system.

use std::ffi::OsString;
use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

pub use system::*;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    File,
    Folder,
    Link,
    Special,
}

#[derive(Debug, Clone, Copy)]
pub struct Stat {
    pub kind: Kind,
    pub mode: u32,
    pub size: u64,
    /// Differs after any write, even one that keeps the size and puts the time back.
    pub stamp: i64,
    /// Differs when the path leads to another file.
    pub identity: i64,
    /// It has other names, through which it can change unseen.
    pub hard_linked: bool,
    /// Since the epoch.
    changed: Duration,
}

impl Stat {
    pub fn age(&self) -> Duration {
        now().saturating_sub(self.changed)
    }

    /// Clocks tick, so a second write soon after the first can leave the stamp as it is.
    pub fn is_settled(&self) -> bool {
        let coarse = self.changed.subsec_nanos().is_multiple_of(10_000_000);
        self.age() > Duration::from_millis(if coarse { 2_100 } else { 50 })
    }
}

pub fn now() -> Duration {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default()
}

pub fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

pub fn stat(path: &Path) -> io::Result<Option<Stat>> {
    unless_missing(fs::symlink_metadata(path))
}

/// All of a folder's entries or an error, since an entry left out would pass for deleted.
pub fn list(folder: &Path) -> io::Result<Vec<(OsString, Stat)>> {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        // On Windows the listing's own metadata can be out of date.
        let found = if cfg!(windows) { stat(&entry.path()) } else { unless_missing(entry.metadata()) };
        entries.extend(found?.map(|stat| (entry.file_name(), stat)));
    }
    Ok(entries)
}

/// Like [`stat`], but a path is absent if it is reached through a link or by another letter case.
pub fn stat_exactly(path: &Path) -> io::Result<Option<Stat>> {
    let found = match stat(path) {
        // Such as a loop of links where a folder was.
        Err(_) if path.parent().and_then(first_non_folder).is_some() => None,
        found => found?,
    };
    let Some(found) = found else { return Ok(None) };
    let real = if found.kind == Kind::Link { path.parent().unwrap_or(path) } else { path };
    Ok((dunce::canonicalize(real)? == real).then_some(found))
}

/// The topmost part of the path that exists and is not a real folder.
pub fn first_non_folder(folder: &Path) -> Option<PathBuf> {
    let is_other = |part: &&Path| matches!(stat(part), Ok(Some(stat)) if stat.kind != Kind::Folder);
    folder.ancestors().filter(is_other).last().map(Path::to_owned)
}

pub fn mix(numbers: &[i64]) -> i64 {
    const ODD: u64 = 0x9E37_79B9_7F4A_7C15;
    numbers.iter().fold(ODD, |sum, number| (sum ^ *number as u64).wrapping_mul(ODD).rotate_left(29)) as i64
}

fn unless_missing(metadata: io::Result<Metadata>) -> io::Result<Option<Stat>> {
    match metadata {
        Ok(metadata) => Ok(Some(describe(&metadata))),
        Err(error) if is_missing(&error) => Ok(None),
        Err(error) => Err(error),
    }
}

fn kind(metadata: &Metadata) -> Kind {
    match metadata.file_type() {
        kind if kind.is_symlink() => Kind::Link,
        kind if kind.is_dir() => Kind::Folder,
        kind if kind.is_file() => Kind::File,
        _ => Kind::Special,
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};

    use rustix::fs::{Mode, OFlags};

    use super::*;

    pub(super) fn describe(metadata: &Metadata) -> Stat {
        let (inode, size) = (metadata.ino() as i64, metadata.size() as i64);
        let (changed, nanos) = (metadata.ctime(), metadata.ctime_nsec());
        let mode = metadata.mode();
        Stat {
            kind: kind(metadata),
            mode: mode & 0o7777,
            size: metadata.size(),
            stamp: mix(&[inode, size, mode.into(), metadata.mtime(), metadata.mtime_nsec(), changed, nanos]),
            identity: mix(&[metadata.dev() as i64, inode]),
            hard_linked: metadata.is_file() && metadata.nlink() > 1,
            changed: Duration::new(changed.max(0) as u64, nanos as u32),
        }
    }

    /// Neither hangs nor strays if a pipe or a link has just taken the file's place.
    pub fn open(path: &Path) -> io::Result<File> {
        let flags = OFlags::RDONLY | OFlags::CLOEXEC | OFlags::NOFOLLOW | OFlags::NONBLOCK;
        Ok(rustix::fs::open(path, flags, Mode::empty())?.into())
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        fs::set_permissions(path, fs::Permissions::from_mode(mode))
    }

    pub fn make_link(path: &Path, target: &Path) -> io::Result<()> {
        std::os::unix::fs::symlink(target, path)
    }

    pub fn make_private_folder(path: &Path) -> io::Result<()> {
        fs::DirBuilder::new().recursive(true).mode(0o700).create(path)?;
        set_mode(path, 0o700)
    }

    /// Only on Linux does the priority belong to the thread and not to the process.
    pub fn lower_thread_priority() {
        if cfg!(target_os = "linux") {
            let _ = rustix::process::nice(10);
        }
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::fs::{MetadataExt, symlink_dir, symlink_file};

    use super::*;

    pub(super) fn describe(metadata: &Metadata) -> Stat {
        let (created, written) = (metadata.creation_time() as i64, metadata.last_write_time() as i64);
        let mode = match (metadata.is_dir(), metadata.permissions().readonly()) {
            (true, _) => 0o755,
            (false, true) => 0o444,
            (false, false) => 0o644,
        };
        let changed = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Stat {
            kind: kind(metadata),
            mode,
            size: metadata.len(),
            stamp: mix(&[created, written, metadata.len() as i64, mode.into()]),
            identity: created,
            hard_linked: false,
            changed: changed.unwrap_or_default(),
        }
    }

    pub fn open(path: &Path) -> io::Result<File> {
        File::open(path)
    }

    pub fn set_mode(path: &Path, mode: u32) -> io::Result<()> {
        let mut permissions = fs::metadata(path)?.permissions();
        permissions.set_readonly(mode & 0o200 == 0);
        fs::set_permissions(path, permissions)
    }

    pub fn make_link(path: &Path, target: &Path) -> io::Result<()> {
        if path.with_file_name(target).is_dir() {
            symlink_dir(target, path)
        } else {
            symlink_file(target, path)
        }
    }

    /// The folder inherits the access list of the user's profile.
    pub fn make_private_folder(path: &Path) -> io::Result<()> {
        fs::create_dir_all(path)
    }

    pub fn lower_thread_priority() {}
}
