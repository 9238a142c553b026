//! Notes on the saves under way, from which the next start mends any that were cut short.

use std::fs::{self, File, OpenOptions};
use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};

use super::{fill, metadata, unique_name};
use crate::paths::from_bytes;

const NOTE_EXTENSION: &str = "save";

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
        [temporary] => ignore_missing(fs::remove_file(from_bytes(temporary)))?,
        [target, old, new] => ignore_missing(finish(&from_bytes(target), old, new))?,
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
pub struct Note {
    pub(super) path: PathBuf,
    pub(super) file: File,
}

impl Note {
    pub fn write(journal: &Path, fields: &[&[u8]]) -> io::Result<Self> {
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

    pub fn remove(self) {
        let _ = fs::remove_file(&self.path);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_gives_all_of_its_fields_or_none() {
        let journal = tempfile::tempdir().unwrap();
        for mut case in belay_seeded::cases(50) {
            let texts = [(); 3].map(|()| case.text("a¦海¦\0¦\n", 20));
            let fields = texts.each_ref().map(|text| text.as_bytes());
            let path = Note::write(journal.path(), &fields).unwrap().path;
            let content = fs::read(path).unwrap();
            assert_eq!(Note::fields(&content), fields);
            assert!((0..content.len()).all(|end| Note::fields(&content[..end]).is_empty()));
            let damaged = case.damage(&content);
            let count = Note::fields(&damaged).len();
            assert!(count == 0 || count == usize::from(damaged[0]));
        }
    }
}
