//! Records writes to paths that are named beforehand. They need neither snapshot nor watcher.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::Connection;

use crate::blobs::Capture;
use crate::history::Store;
use crate::records::{self, Author, Change, RecordId};
use crate::{Result, disk};

/// Bounds the memory of an undo of many files, and how long it holds the database.
const FILES_AT_ONCE: usize = 64;

impl Store {
    /// Stores what the paths hold now, and notes which of their folders are missing.
    pub fn begin_writes(&self, root: &Path, author: Author, paths: &[PathBuf]) -> Result<RecordId> {
        let is_missing = |folder: &&Path| matches!(disk::stat_exactly(folder), Ok(None));
        let folders = paths.iter().flat_map(|path| path.ancestors().skip(1).take_while(is_missing));
        let paths: BTreeSet<&Path> = paths.iter().map(PathBuf::as_path).chain(folders).collect();
        let paths = Vec::from_iter(paths);

        let mut batches = paths.chunks(FILES_AT_ONCE);
        let first = self.capture_all(batches.next().unwrap_or_default())?;
        let record = self.begin(root, author, |sql, record| self.note_all(sql, record, first))?;
        let rest = batches.try_for_each(|batch| self.note_batch(record, batch));
        rest.inspect_err(|_| self.release(record)).map(|()| record)
    }

    /// Stores what the paths hold now, and returns what changed.
    pub fn end_writes(&self, record: RecordId, doubt: Option<&str>) -> Result<Vec<Change>> {
        let changes = self.read(|sql| records::changes(sql, record))?;
        let paths: Vec<&Path> = changes.iter().map(|change| change.path.as_path()).collect();

        let mut batches = paths.chunks(FILES_AT_ONCE);
        let last = batches.next_back().unwrap_or_default();
        batches.try_for_each(|batch| self.note_batch(record, batch))?;
        let last = self.capture_all(last)?;
        self.write(|sql| {
            self.note_all(sql, record, last)?;
            records::end(sql, record, doubt)
        })
    }

    fn note_batch(&self, record: RecordId, paths: &[&Path]) -> Result<()> {
        let captures = self.capture_all(paths)?;
        self.write(|sql| self.note_all(sql, record, captures))
    }

    fn capture_all<'a>(&self, paths: &[&'a Path]) -> Result<Vec<(&'a Path, Capture)>> {
        paths.iter().map(|path| Ok((*path, self.capture_path(path, true)?))).collect()
    }

    fn note_all(&self, sql: &Connection, record: RecordId, captures: Vec<(&Path, Capture)>) -> Result<()> {
        captures.into_iter().try_for_each(|(path, (version, blob))| {
            self.keep(sql, blob)?;
            records::note(sql, record, path, &version, &version)
        })
    }
}
