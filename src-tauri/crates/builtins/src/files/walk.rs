//! Walks a folder on all cores, for Glob and Grep. Links are never followed.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use belay_tools::{Context, ToolError};
use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;

use super::open::explain;
use super::{list_some, may_name};

const TIME_LIMIT: Duration = Duration::from_secs(60);
/// Ignored folders can be huge, and nobody asked for them by name.
const TIME_FOR_IGNORED: Duration = Duration::from_secs(2);

pub fn walker(root: &Path, obey_ignores: bool) -> WalkBuilder {
    // In a repository, the rules of the folders above it do not count.
    let in_repository = root.ancestors().any(|folder| folder.join(".git").exists());
    let mut builder = WalkBuilder::new(root);
    builder.standard_filters(obey_ignores).hidden(false).require_git(in_repository).current_dir(root);
    builder
        .filter_entry(|entry| !matches!(entry.file_name().to_str(), Some(".git" | ".hg" | ".svn" | ".jj")));
    builder
}

pub struct Walk<'a> {
    pub root: PathBuf,
    pub most_depth: Option<usize>,
    context: &'a Context,
}

pub struct Found<T> {
    /// In order of path.
    pub items: Vec<(PathBuf, T)>,
    /// What the model should know about how complete they are.
    pub notes: Vec<String>,
    /// How many entries were looked at, and whether ignore rules held.
    pub chosen: usize,
    pub obeyed_ignores: bool,
}

pub enum Choice {
    Take,
    Pass,
    /// Neither this folder nor anything in it.
    Prune,
}

/// Says whether a walk is to end early.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

impl<'a> Walk<'a> {
    pub fn new(root: &Path, context: &'a Context) -> Result<Self, ToolError> {
        let root = dunce::canonicalize(root).map_err(|error| explain(&error, root, context))?;
        Ok(Self { root, most_depth: None, context })
    }

    /// Gives each thread a visitor for the entries that `choose` takes. Ignore rules give way
    /// for a root that they cover, and when they leave nothing to choose.
    pub fn run<T: Send, V: FnMut(&DirEntry, Stop) -> Option<T> + Send>(
        &self,
        choose: impl Fn(&DirEntry) -> Choice + Sync,
        visitor: impl Fn() -> V,
    ) -> Found<T> {
        let found = self.pass(!self.root_is_ignored(), TIME_LIMIT, &choose, &visitor);
        if found.chosen > 0 || !found.obeyed_ignores {
            return found;
        }
        let mut ignored = self.pass(false, TIME_FOR_IGNORED, &choose, &visitor);
        if !ignored.items.is_empty() {
            ignored.notes.push("These are git-ignored; nothing else matched.".to_owned());
        }
        ignored
    }

    fn pass<T: Send, V: FnMut(&DirEntry, Stop) -> Option<T> + Send>(
        &self,
        obey_ignores: bool,
        time: Duration,
        choose: &(impl Fn(&DirEntry) -> Choice + Sync),
        visitor: &impl Fn() -> V,
    ) -> Found<T> {
        let (items, unreadable) = (Mutex::new(Vec::new()), Mutex::new(Vec::new()));
        let (chosen, stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
        let (deadline, cancel) = (Instant::now() + time, self.context.cancel.clone());
        let stop = || {
            let stop = cancel.is_cancelled() || Instant::now() > deadline;
            stop && {
                stopped.store(true, Relaxed);
                true
            }
        };
        walker(&self.root, obey_ignores).max_depth(self.most_depth).build_parallel().run(|| {
            let mut visit = visitor();
            let (items, unreadable, chosen, stop) = (&items, &unreadable, &chosen, &stop);
            Box::new(move |entry| {
                match entry {
                    _ if stop() => return WalkState::Quit,
                    Ok(entry) => match choose(&entry) {
                        Choice::Take => {
                            chosen.fetch_add(1, Relaxed);
                            if let Some(item) = visit(&entry, stop) {
                                items.lock().push((entry.into_path(), item));
                            }
                        }
                        Choice::Pass => {}
                        Choice::Prune => return WalkState::Skip,
                    },
                    Err(error) if error.is_io() => unreadable.lock().push(error.to_string()),
                    Err(_) => {}
                }
                WalkState::Continue
            })
        });
        let (mut items, mut unreadable) = (items.into_inner(), unreadable.into_inner());
        items.sort_unstable_by(|a, b| a.0.as_os_str().cmp(b.0.as_os_str()));
        unreadable.sort();
        let mut notes = Vec::new();
        if stopped.into_inner() {
            let what = if obey_ignores { "The search" } else { "The search of git-ignored files" };
            notes.push(format!("{what} was stopped before its end. Narrow `path`."));
        }
        if !unreadable.is_empty() {
            notes.push(format!("Not searched: {}.", list_some(unreadable.iter(), 3)));
        }
        Found { items, notes, chosen: chosen.into_inner(), obeyed_ignores: obey_ignores }
    }

    fn root_is_ignored(&self) -> bool {
        let Ok(inside) = self.root.strip_prefix(&self.context.project) else { return false };
        let is_ignored =
            |mut rules: ignore::IncrementalIgnore| rules.matched(inside, self.root.is_dir()).is_ignore();
        !inside.as_os_str().is_empty()
            && walker(&self.context.project, true).build_matchers().into_iter().any(is_ignored)
    }

    /// The ignored files and folders that lie directly in the root.
    pub fn ignored_names(&self) -> Vec<String> {
        let Some(mut rules) = walker(&self.root, true).build_matchers().pop() else { return Vec::new() };
        let entries = std::fs::read_dir(&self.root).into_iter().flatten().flatten();
        let ignored =
            entries.filter(|entry| rules.matched(entry.file_name(), entry.path().is_dir()).is_ignore());
        let paths = ignored.map(|entry| entry.path()).filter(|path| may_name(path, self.context));
        let mut names: Vec<_> = paths.map(|path| self.context.display(&path)).collect();
        names.sort();
        names
    }
}

/// Starts a result with what the model must know of it, since only the start of a long one is sure to be seen.
pub fn with_notes(notes: &[String], text: &str) -> String {
    match (notes.is_empty(), text.trim_end_matches('\n')) {
        (true, text) => text.to_owned(),
        (false, "") => notes.join(" "),
        (false, text) => format!("[{}]\n{text}", notes.join(" ")),
    }
}

/// Places a page of `shown` things among all, unless it holds them all.
pub fn page_note(offset: usize, shown: usize, total: usize, all: &str) -> Option<String> {
    let end = offset + shown;
    match shown {
        _ if shown == total => None,
        0 => Some(format!("offset={offset} is past the end of the {all}.")),
        _ if end < total => {
            Some(format!("{}-{end} of {all}. Narrow the search, or go on with offset={end}.", offset + 1))
        }
        _ => Some(format!("{}-{end} of {all}.", offset + 1)),
    }
}

/// How many results a page holds. 0 asks for as many as a page can.
pub fn page_size(head_limit: Option<usize>) -> usize {
    const USUAL: usize = 100;
    const LARGEST: usize = 10_000;
    head_limit.map_or(USUAL, |limit| if limit == 0 { LARGEST } else { limit.min(LARGEST) })
}
