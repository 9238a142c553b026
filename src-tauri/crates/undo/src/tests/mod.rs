//! Real files and real commands, in scratch folders.
#![cfg(unix)]

mod commands;
mod coverage;
mod faults;
mod model;
mod undoing;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use belay_protocol::{Changes, EntryId, UndoAction, UndoReport};
use tempfile::TempDir;

use crate::{Content, History, Limits, Selection, Tracker};

type Tree = BTreeMap<PathBuf, Content>;

const SMALL: Limits = Limits {
    store_bytes: 100_000_000,
    file_bytes: 400_000,
    ignored_file_bytes: 10_000,
    project_bytes: 50_000_000,
    project_files: 50_000,
};

struct Bench {
    scratch: TempDir,
    root: PathBuf,
    limits: Limits,
    tracker: Tracker,
    calls: Cell<u32>,
}

impl Bench {
    fn new(setup: &str) -> Self {
        Self::with(SMALL, setup)
    }

    fn with(limits: Limits, setup: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let tracker = open(&root, limits);
        let bench = Self { scratch, root, limits, tracker, calls: Cell::new(0) };
        bench.shell(setup);
        bench
    }

    /// As a new process finds things.
    fn reopen(&mut self) {
        self.tracker = open(&self.root, self.limits);
    }

    fn history(&self) -> &History {
        self.tracker.history()
    }

    fn next_call(&self) -> EntryId {
        self.calls.set(self.calls.get() + 1);
        EntryId { conversation: 1, message: self.calls.get(), block: 0 }
    }

    /// What the person does.
    fn shell(&self, script: &str) {
        let output = Command::new("sh")
            .args(["-ec", &format!("umask 022; cd project || true\n{script}")])
            .current_dir(self.scratch.path())
            .env_clear()
            .env("PATH", std::env::var_os("PATH").unwrap())
            .env("HOME", self.scratch.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .envs(["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME", "EMAIL"].map(|name| (name, "test")))
            .output()
            .unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
    }

    /// What the model does.
    fn command(&self, script: &str) -> (EntryId, Changes) {
        let call = self.next_call();
        let watch = self.tracker.before_command(call).unwrap();
        self.shell(script);
        (call, watch.finish().unwrap())
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) -> (EntryId, Changes) {
        let (call, path) = (self.next_call(), self.root.join(path));
        let watch = self.tracker.before_writes(call, std::slice::from_ref(&path)).unwrap();
        belay_os::save::save_without_journal(&path, content.as_ref()).unwrap();
        (call, watch.finish().unwrap())
    }

    /// Confirms all but the conflicts.
    fn undo_selection(&self, selection: &Selection) -> UndoReport {
        let mut files = self.tracker.plan(selection).unwrap().files;
        files.retain(|file| !matches!(file.action, UndoAction::Conflict { .. }));
        self.tracker.undo(1, selection, &files).unwrap()
    }

    fn undo(&self, calls: &[EntryId]) -> UndoReport {
        self.undo_selection(&Selection::Calls(calls.to_vec()))
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    fn tree(&self) -> Tree {
        let mut tree = Tree::new();
        read_tree(&self.root, Path::new(""), &mut tree);
        tree
    }
}

fn open(root: &Path, limits: Limits) -> Tracker {
    Tracker::new(History::open(root.with_file_name("data"), limits).unwrap(), root)
}

/// Everything but `.git`.
fn read_tree(root: &Path, folder: &Path, tree: &mut Tree) {
    for entry in fs::read_dir(root.join(folder)).into_iter().flatten().map(Result::unwrap) {
        let (path, metadata) = (folder.join(entry.file_name()), entry.metadata().unwrap());
        let mode = metadata.permissions().mode() & 0o7777;
        let content = if entry.file_name() == ".git" {
            continue;
        } else if metadata.is_symlink() {
            Content::Link { target: fs::read_link(entry.path()).unwrap() }
        } else if metadata.is_dir() {
            read_tree(root, &path, tree);
            Content::Folder { mode }
        } else {
            Content::File { bytes: fs::read(entry.path()).unwrap(), mode }
        };
        tree.insert(path, content);
    }
}

#[track_caller]
fn assert_same(found: &Tree, expected: &Tree, context: &str) {
    let differs = |path: &&PathBuf| found.get(*path) != expected.get(*path);
    let wrong: Vec<_> = found.keys().chain(expected.keys()).filter(differs).collect();
    assert!(wrong.is_empty(), "{context}: these differ: {wrong:?}");
}

fn names(changes: &Changes) -> Vec<&str> {
    changes.files.iter().map(|file| &*file.path).collect()
}
