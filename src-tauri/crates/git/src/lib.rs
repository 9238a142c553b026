//! What Belay needs to know of a repository, read from git's files. Running git would cost
//! milliseconds, and could start what the repository's configuration names.

mod head;
mod index;
#[cfg(test)]
#[cfg(unix)]
mod tests;

use std::path::{Path, PathBuf};

use belay_os::paths::{from_bytes, read_small};
pub use head::Head;
pub use index::Entry;

const MOST_LINE_BYTES: u64 = 8192;

#[derive(Debug, Clone)]
pub struct Repository {
    pub work: PathBuf,
    /// Holds this work tree's index and HEAD.
    pub own: PathBuf,
    /// Holds the configuration, hooks and objects. It differs from `own` in a linked worktree.
    pub common: PathBuf,
}

impl Repository {
    /// The one whose work tree is this very folder.
    pub fn at(work: &Path) -> Option<Self> {
        let dot_git = work.join(".git");
        let own = if dot_git.is_dir() {
            dunce::canonicalize(dot_git).ok()?
        } else {
            pointer(&dot_git, "gitdir: ")?
        };
        let common = pointer(&own.join("commondir"), "").unwrap_or_else(|| own.clone());
        Some(Self { work: work.into(), own, common })
    }

    /// The nearest one that holds this folder.
    pub fn around(folder: &Path) -> Option<Self> {
        folder.ancestors().find_map(Self::at)
    }
}

/// Follows a file that holds a path.
pub fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let bytes = read_small(file, MOST_LINE_BYTES)?;
    let path = from_bytes(bytes.strip_prefix(prefix.as_bytes())?.trim_ascii_end());
    dunce::canonicalize(file.parent()?.join(path)).ok()
}
