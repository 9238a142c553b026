//! Saves a file so that a crash leaves the old content or the new, and all else about it stays.
//!
//! The usual way is to write beside the file and rename. Where that would lose something (hard
//! links, an owner that cannot be set) the file is written in place, with a note in the journal
//! from which [`mend`] finishes the write if the process dies. Nothing is flushed to the disk.

mod journal;
#[cfg_attr(unix, path = "save/unix.rs")]
#[cfg_attr(windows, path = "save/windows.rs")]
mod metadata;

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use journal::Note;
pub use journal::mend;

use crate::paths::{MAX_LINKS, to_bytes};

/// Saves one of the person's files, through any symbolic links. `journal` is a folder of Belay's.
pub fn save(path: &Path, bytes: &[u8], journal: &Path) -> io::Result<()> {
    save_with(path, bytes, Some(journal))
}

/// For Belay's own small files. A write in place that is cut short is not mended.
pub fn save_without_journal(path: &Path, bytes: &[u8]) -> io::Result<()> {
    save_with(path, bytes, None)
}

fn save_with(path: &Path, bytes: &[u8], journal: Option<&Path>) -> io::Result<()> {
    let (target, existing) = follow_links(path)?;
    let Some(metadata) = existing else {
        if let Some(folder) = target.parent() {
            fs::create_dir_all(folder)?;
        }
        return replace(&target, bytes, None, journal);
    };
    check_writable(&target, &metadata)?;
    if metadata::survives_rename(&metadata) {
        match replace(&target, bytes, Some(&metadata), journal) {
            Err(error) if only_in_place(&error) => {}
            result => return result,
        }
    }
    overwrite(&target, bytes, journal)
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn follow_links(path: &Path) -> io::Result<(PathBuf, Option<Metadata>)> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        match fs::symlink_metadata(&path) {
            Ok(metadata) if metadata.is_symlink() => {
                let destination = fs::read_link(&path)?;
                path.pop();
                path.push(destination);
            }
            Ok(metadata) => return Ok((path, Some(metadata))),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok((path, None)),
            Err(error) => return Err(error),
        }
    }
    Err(io::Error::new(ErrorKind::InvalidInput, "its symbolic links form a loop"))
}

/// A rename asks only the folder for permission, so the file is asked here.
fn check_writable(target: &Path, metadata: &Metadata) -> io::Result<()> {
    if metadata.is_dir() {
        return Err(io::Error::new(ErrorKind::IsADirectory, "it is a folder"));
    }
    if !metadata.is_file() {
        return Err(io::Error::new(ErrorKind::InvalidInput, "it is a pipe, socket or device, not a file"));
    }
    if metadata.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    match OpenOptions::new().write(true).open(target) {
        Err(error) if error.kind() != ErrorKind::ExecutableFileBusy => Err(error),
        _ => Ok(()),
    }
}

/// A closed folder, an owner or attribute that cannot be copied, or a file that is a mount point.
fn only_in_place(error: &io::Error) -> bool {
    use ErrorKind::{InvalidInput, PermissionDenied, ReadOnlyFilesystem, ResourceBusy, Unsupported};
    matches!(error.kind(), PermissionDenied | ReadOnlyFilesystem | ResourceBusy | Unsupported | InvalidInput)
}

fn replace(target: &Path, bytes: &[u8], old: Option<&Metadata>, journal: Option<&Path>) -> io::Result<()> {
    let temporary = target.with_file_name(format!(".belay-{}.tmp", unique_name()));
    // This note only tidies up, so a journal that cannot be written does not stop the save.
    let note = journal.and_then(|journal| Note::write(journal, &[to_bytes(&temporary)]).ok());
    let result = metadata::create(&temporary, old.is_some()).and_then(|mut file| {
        file.write_all(bytes)?;
        if let Some(old) = old {
            metadata::copy(target, old, &file)?;
        }
        drop(file);
        fs::rename(&temporary, target)
    });
    if result.is_err() {
        let _ = fs::remove_file(&temporary);
    }
    if let Some(note) = note {
        note.remove();
    }
    result
}

fn overwrite(target: &Path, new: &[u8], journal: Option<&Path>) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).write(true).open(target)?;
    let mut old = Vec::new();
    file.read_to_end(&mut old)?;
    let note = journal.map(|journal| Note::write(journal, &[to_bytes(target), &old, new])).transpose()?;
    let result = fill(&mut file, new);
    let whole = result.is_ok() || fill(&mut file, &old).is_ok();
    if let Some(note) = note.filter(|_| whole) {
        note.remove();
    }
    result
}

/// Shortens last, so that a write that is cut short leaves a shape that `is_torn` knows.
fn fill(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)
}

fn unique_name() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    format!("{}-{now:x}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
