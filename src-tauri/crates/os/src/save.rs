//! Saves a file so that a crash leaves the old content or the new, and all else about it stays.
//!
//! The usual way is to write beside the file and rename. Where that would lose something (hard
//! links, an owner that cannot be set) the file is written in place, with a note in the journal
//! from which [`mend`] finishes the write if the process dies. Nothing is flushed to the disk.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

const MOST_LINKS: usize = 40;
const NOTE_EXTENSION: &str = "save";

/// Saves one of the person's files, through any symbolic links. `journal` is a folder of Belay's.
pub fn save(path: &Path, bytes: &[u8], journal: &Path) -> io::Result<()> {
    save_with(path, bytes, Some(journal))
}

/// For Belay's own small files. A write in place that is cut short is not mended.
pub fn save_without_journal(path: &Path, bytes: &[u8]) -> io::Result<()> {
    save_with(path, bytes, None)
}

/// Finishes the saves of processes that died. A note that cannot be acted on is kept for next time.
pub fn mend(journal: &Path) -> io::Result<()> {
    let entries = match fs::read_dir(journal) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        entries => entries?,
    };
    let notes = entries.flatten().map(|entry| entry.path());
    let notes = notes.filter(|path| path.extension().is_some_and(|extension| extension == NOTE_EXTENSION));
    notes.map(|note| ignore_missing(mend_one(&note))).fold(Ok(()), Result::and)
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
    for _ in 0..MOST_LINKS {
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
    let note = journal.and_then(|journal| Note::write(journal, &[path_bytes(&temporary)]).ok());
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
    let note = journal.map(|journal| Note::write(journal, &[path_bytes(target), &old, new])).transpose()?;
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

/// Whether `current` is a start of `new` followed by the rest of `old`, and is neither of them.
fn is_torn(current: &[u8], old: &[u8], new: &[u8]) -> bool {
    let written = current.iter().zip(new).take_while(|(a, b)| a == b).count();
    let rest_is_old = current[written..] == *old.get(written..).unwrap_or_default();
    rest_is_old && current.len() >= old.len() && current != old && current != new
}

fn mend_one(path: &Path) -> io::Result<()> {
    let mut file = OpenOptions::new().read(true).write(true).open(path)?;
    // A live process holds its note's lock, and removes the note before it lets go.
    if file.try_lock().is_err() || !path.exists() {
        return Ok(());
    }
    let mut content = Vec::new();
    file.read_to_end(&mut content)?;
    match *Note::fields(&content) {
        [temporary] => ignore_missing(fs::remove_file(bytes_path(temporary)))?,
        [target, old, new] => ignore_missing(finish(&bytes_path(target), old, new))?,
        // The note itself was cut short, so the save had not begun.
        _ => {}
    }
    fs::remove_file(path)
}

fn finish(target: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let metadata = fs::symlink_metadata(target)?;
    let may_be_torn = metadata.is_file() && metadata.len() <= old.len().max(new.len()) as u64;
    if may_be_torn && is_torn(&fs::read(target)?, old, new) {
        fill(&mut OpenOptions::new().write(true).open(target)?, new)?;
    }
    Ok(())
}

fn ignore_missing(result: io::Result<()>) -> io::Result<()> {
    result.or_else(|error| if error.kind() == ErrorKind::NotFound { Ok(()) } else { Err(error) })
}

/// A locked file in the journal: the number of fields, then each field after its length.
struct Note {
    path: PathBuf,
    file: File,
}

impl Note {
    fn write(journal: &Path, fields: &[&[u8]]) -> io::Result<Self> {
        let path = journal.join(unique_name()).with_extension(NOTE_EXTENSION);
        let file = metadata::create(&path, true)
            .or_else(|_| fs::create_dir_all(journal).and_then(|()| metadata::create(&path, true)))?;
        let mut note = Self { path, file };
        let mut content = vec![fields.len() as u8];
        for field in fields {
            content.extend((field.len() as u64).to_le_bytes());
            content.extend(*field);
        }
        if let Err(error) = note.file.lock().and_then(|()| note.file.write_all(&content)) {
            note.remove();
            return Err(error);
        }
        // Another process's `mend` may have taken it for a leftover before it was locked.
        if note.path.exists() { Ok(note) } else { Self::write(journal, fields) }
    }

    /// Empty unless all of them are there.
    fn fields(content: &[u8]) -> Vec<&[u8]> {
        let Some((&count, mut rest)) = content.split_first() else { return Vec::new() };
        let fields = (0..count).map(|_| {
            let (length, tail) = rest.split_first_chunk()?;
            let (field, tail) = tail.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            rest = tail;
            Some(field)
        });
        fields.collect::<Option<_>>().unwrap_or_default()
    }

    fn remove(self) {
        let _ = fs::remove_file(&self.path);
    }
}

fn unique_name() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos();
    format!("{}-{now:x}-{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

fn path_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

#[cfg(unix)]
fn bytes_path(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(windows)]
fn bytes_path(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

#[cfg(unix)]
mod metadata {
    use std::fs::{File, Metadata, OpenOptions};
    use std::io;
    use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
    use std::path::Path;

    use xattr::FileExt;

    pub fn survives_rename(metadata: &Metadata) -> bool {
        metadata.nlink() == 1
    }

    pub fn create(path: &Path, private: bool) -> io::Result<File> {
        OpenOptions::new().write(true).create_new(true).mode(if private { 0o600 } else { 0o666 }).open(path)
    }

    pub fn copy(from: &Path, old: &Metadata, to: &File) -> io::Result<()> {
        let new = to.metadata()?;
        if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
            fchown(to, Some(old.uid()), Some(old.gid()))?;
        }
        // A file system without attributes fails to list them.
        let names: Vec<_> = xattr::list(from).into_iter().flatten().collect();
        for inherited in to.list_xattr().into_iter().flatten().filter(|name| !names.contains(name)) {
            to.remove_xattr(inherited)?;
        }
        for name in &names {
            let value = xattr::get(from, name)?;
            if value != to.get_xattr(name)? {
                to.set_xattr(name, &value.unwrap_or_default())?;
            }
        }
        #[cfg(target_os = "macos")]
        copy_access_list(&File::open(from)?, to)?;
        to.set_permissions(old.permissions())
    }

    /// Linux keeps access lists among the attributes; macOS keeps them apart.
    #[cfg(target_os = "macos")]
    fn copy_access_list(from: &File, to: &File) -> io::Result<()> {
        use std::os::fd::AsRawFd;
        let (from, to) = (from.as_raw_fd(), to.as_raw_fd());
        // SAFETY: both descriptors are open, and the state may be null.
        let status = unsafe { libc::fcopyfile(from, to, std::ptr::null_mut(), libc::COPYFILE_ACL) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    }
}

/// On Windows an existing file is always written in place, which keeps its access list, its
/// streams and its links, and works while an editor holds it open.
#[cfg(windows)]
mod metadata {
    use std::fs::{File, Metadata};
    use std::io;
    use std::path::Path;

    pub fn survives_rename(_: &Metadata) -> bool {
        false
    }

    pub fn create(path: &Path, _private: bool) -> io::Result<File> {
        File::create_new(path)
    }

    pub fn copy(_: &Path, _: &Metadata, _: &File) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

#[cfg(test)]
#[cfg(unix)]
mod tests;
