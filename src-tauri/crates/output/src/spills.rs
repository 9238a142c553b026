//! The folder of saved outputs, and the cap on its size.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{fs, io};

use belay_protocol::ConversationId;
use parking_lot::Mutex;

use crate::SpillFile;
use crate::line_index::index_path;

/// In bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Caps {
    pub per_output: u64,
    pub total: u64,
}

impl Default for Caps {
    fn default() -> Self {
        Self { per_output: 2_000_000_000, total: 4_000_000_000 }
    }
}

/// Clones share one folder.
#[derive(Debug, Clone)]
pub struct Spills {
    folder: Arc<Path>,
    caps: Caps,
    usage: Arc<Mutex<Usage>>,
}

#[derive(Debug, Default)]
struct Usage {
    /// What the folder held when last listed, plus what was written since.
    estimate: Option<u64>,
    being_written: HashSet<PathBuf>,
}

struct Saved {
    modified: SystemTime,
    path: PathBuf,
    bytes: u64,
}

impl Spills {
    pub fn new(folder: impl Into<PathBuf>, caps: Caps) -> Self {
        Self { folder: folder.into().into(), caps, usage: Arc::default() }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// `<folder>/<conversation>/<name>.txt`, created when first written to.
    pub fn file(&self, conversation: ConversationId, name: &str) -> SpillFile {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
        let path = self.folder.join(conversation.to_string()).join(name + ".txt");
        SpillFile::new(self.clone(), path, self.caps.per_output.min(self.caps.total))
    }

    pub fn used(&self) -> u64 {
        self.list().iter().map(|saved| saved.bytes).sum()
    }

    /// Removes every output but those still being written.
    pub fn clear(&self) -> io::Result<()> {
        let mut usage = self.usage.lock();
        usage.estimate = None;
        let saved = self.list();
        saved.iter().filter(|saved| !usage.being_written.contains(&saved.path)).try_for_each(Saved::remove)
    }

    pub fn remove_conversation(&self, conversation: ConversationId) -> io::Result<()> {
        self.usage.lock().estimate = None;
        unless_missing(fs::remove_dir_all(self.folder.join(conversation.to_string())))
    }

    pub(crate) fn opened(&self, path: &Path) {
        self.usage.lock().being_written.insert(path.to_owned());
    }

    pub(crate) fn closed(&self, path: &Path) {
        self.usage.lock().being_written.remove(path);
    }

    /// Notes that `bytes` were written, and drops the oldest outputs if the folder is over its cap.
    pub(crate) fn grew(&self, bytes: u64) {
        let mut usage = self.usage.lock();
        usage.estimate = usage.estimate.map(|used| used + bytes);
        if usage.estimate.is_some_and(|used| used <= self.caps.total) {
            return;
        }
        let mut saved = self.list();
        saved.sort_by(|a, b| (a.modified, &a.path).cmp(&(b.modified, &b.path)));
        let mut used: u64 = saved.iter().map(|saved| saved.bytes).sum();
        for oldest in saved.iter().filter(|saved| !usage.being_written.contains(&saved.path)) {
            if used > self.caps.total && oldest.remove().is_ok() {
                used -= oldest.bytes;
            }
        }
        usage.estimate = Some(used);
    }

    fn list(&self) -> Vec<Saved> {
        let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
        entries(&self.folder)
            .filter(|entry| entry.file_name().to_string_lossy().parse::<ConversationId>().is_ok())
            .flat_map(|conversation| entries(&conversation.path()))
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == "txt"))
            .filter_map(|path| {
                let metadata = fs::symlink_metadata(&path).ok()?;
                Some(Saved { modified: metadata.modified().ok()?, bytes: metadata.len(), path })
            })
            .collect()
    }
}

impl Saved {
    fn remove(&self) -> io::Result<()> {
        unless_missing(fs::remove_file(index_path(&self.path)))?;
        unless_missing(fs::remove_file(&self.path))
    }
}

pub(crate) fn unless_missing(removal: io::Result<()>) -> io::Result<()> {
    removal.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(()) } else { Err(error) })
}
