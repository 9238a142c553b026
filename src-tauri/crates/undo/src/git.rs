//! The signs of what git has done in a project.

use std::path::Path;

use belay_git::Repository;

use crate::disk;

pub fn head(folder: &Path) -> Option<String> {
    Some(Repository::around(folder)?.head()?.to_string())
}

/// Differs after a commit, reset or checkout, but not after `git status`, which also writes there.
pub fn activity_stamp(dot_git: &Path) -> i64 {
    let files = ["HEAD", "ORIG_HEAD", "logs/HEAD", "logs/refs/stash", "refs/heads", "packed-refs", "config"];
    disk::mix(&files.map(|name| disk::stat(&dot_git.join(name)).ok().flatten().map_or(0, |stat| stat.stamp)))
}
