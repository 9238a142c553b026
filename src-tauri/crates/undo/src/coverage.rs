//! Decides what is covered. Paths here are absolute.
//!
//! A small file is covered whether or not git ignores it. So ignore rules and git's index are read
//! only for a large file or for a folder that looks like output, and most scans read neither.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use belay_git::Repository;
use ignore::gitignore::{Gitignore, GitignoreBuilder, gitconfig_excludes_path};

use crate::disk::{self, Kind, Stat};
use crate::history::Store;
use crate::version::Why;
use crate::{Error, Result};

const REPOSITORIES: &[&str] = &[".git", ".hg", ".jj", ".svn"];

/// Names that nobody gives to a folder of their own work.
#[rustfmt::skip]
const ALWAYS_OUTPUT: &[&str] = &[
    ".dart_tool", ".gradle", ".mypy_cache", ".next", ".nox", ".nuxt", ".parcel-cache", ".pnpm-store",
    ".pytest_cache", ".ruff_cache", ".stack-work", ".svelte-kit", ".tox", ".turbo", ".venv", ".zig-cache",
    "__pycache__", "bower_components", "node_modules",
];

/// Names that mean output only where git ignores the folder or a marker file says so.
#[rustfmt::skip]
const OFTEN_OUTPUT: &[&str] = &[
    ".build", ".cache", ".terraform", "DerivedData", "Pods", "_build", "build", "cmake-build-debug",
    "cmake-build-release", "coverage", "deps", "dist", "dist-newstyle", "env", "obj", "out", "target",
    "vendor", "venv", "zig-out",
];

/// Left by Cargo and other tools with a cache, by Python's `venv`, and by CMake.
const MARKERS: &[&str] = &["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];

/// Whether a change to this file can change what is covered in its folder.
pub fn is_rule(path: &Path) -> bool {
    path.ends_with(".gitignore") || is_named(path, MARKERS)
}

fn is_named(path: &Path, names: &[&str]) -> bool {
    path.file_name().is_some_and(|name| names.iter().any(|listed| name == *listed))
}

fn has_output_name(folder: &Path) -> bool {
    is_named(folder, ALWAYS_OUTPUT) || is_named(folder, OFTEN_OUTPUT)
}

/// Remembers the rules that it has read, so make a new one for each look at the disk.
pub struct Coverage<'a> {
    store: &'a Store,
    root: &'a Path,
    /// By folder, the rules of its own `.gitignore`.
    rules: HashMap<PathBuf, Gitignore>,
    /// By work tree, the large files and the folders named like output that git tracks.
    tracked: HashMap<PathBuf, HashSet<PathBuf>>,
}

impl<'a> Coverage<'a> {
    pub fn new(store: &'a Store, root: &'a Path) -> Self {
        Self { store, root, rules: HashMap::new(), tracked: HashMap::new() }
    }

    pub fn why_not(&mut self, path: &Path, stat: &Stat) -> Option<Why> {
        let limits = self.store.limits;
        match stat.kind {
            _ if path == self.root => None,
            Kind::Folder if self.store.is_own_data(path) => Some(Why::OwnData),
            Kind::Folder if is_named(path, REPOSITORIES) => Some(Why::Repository),
            Kind::Folder => (self.is_output(path) && !self.is_tracked(path)).then_some(Why::OutputFolder),
            Kind::File if stat.size > limits.file_bytes => Some(Why::Large),
            Kind::File if stat.size > limits.ignored_file_bytes => {
                (self.is_ignored(path, false) && !self.is_tracked(path)).then_some(Why::LargeAndIgnored)
            }
            Kind::File | Kind::Link | Kind::Special => None,
        }
    }

    /// Visits a path and all that is in it, but does not enter a folder that is not covered.
    pub fn walk<T>(
        &mut self,
        path: &Path,
        stat: &Stat,
        visit: &mut impl FnMut(&Path, &Stat, Option<Why>) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let why = self.why_not(path, stat);
        if why.is_some() || stat.kind != Kind::Folder {
            return visit(path, stat, why);
        }
        let Ok(entries) = disk::list(path) else { return visit(path, stat, Some(Why::UnreadableFolder)) };
        visit(path, stat, None)?;
        entries.iter().try_for_each(|(name, stat)| self.walk(&path.join(name), stat, visit))
    }

    /// Fails as soon as the project is seen to be past the limits. Reads no file's content.
    pub fn check_size(&mut self) -> Result<()> {
        let Some(stat) = disk::stat(self.root)? else { return Ok(()) };
        let limits = self.store.limits;
        let (mut files, mut bytes) = (0, 0);
        let excess = self.walk(self.root, &stat, &mut |_, stat, why| {
            files += 1;
            bytes += if why.is_none() && stat.kind == Kind::File { stat.size } else { 0 };
            if files > limits.project_files {
                ControlFlow::Break(format!("{} files", limits.project_files))
            } else if bytes > limits.project_bytes {
                ControlFlow::Break(format!("{} MB", limits.project_bytes / 1_000_000))
            } else {
                ControlFlow::Continue(())
            }
        });
        excess.break_value().map_or(Ok(()), |limit| {
            let folder = self.root.display();
            Err(Error::TooLarge(format!("{folder} holds more than {limit} that undo would have to copy")))
        })
    }

    fn is_output(&mut self, folder: &Path) -> bool {
        let is_marked = || MARKERS.iter().any(|marker| folder.join(marker).exists());
        if is_named(folder, OFTEN_OUTPUT) {
            // An ignored `env` is as likely to hold secrets as packages.
            is_marked() || (!folder.ends_with("env") && self.is_ignored(folder, true))
        } else {
            is_named(folder, ALWAYS_OUTPUT) || (is_marked() && self.is_ignored(folder, true))
        }
    }

    /// As git sees it: the nearest rule wins, and nothing comes back out of an ignored folder.
    fn is_ignored(&mut self, path: &Path, is_folder: bool) -> bool {
        let repository = path.parent().and_then(Repository::around);
        let top = repository.as_ref().map_or(self.root, |repository| &repository.work);
        let root = self.root;
        path.ancestors().take_while(|part| *part != top && *part != root).any(|part| {
            let mut folders = part.ancestors().skip(1).take_while(|folder| folder.starts_with(top));
            let verdict = folders.find_map(|folder| {
                let rules = self.rules.entry(folder.into());
                let rules = rules
                    .or_insert_with(|| read_rules(folder, repository.as_ref().filter(|_| folder == top)));
                let found = rules.matched(part, is_folder || part != path);
                (!found.is_none()).then(|| found.is_ignore())
            });
            verdict == Some(true)
        })
    }

    fn is_tracked(&mut self, path: &Path) -> bool {
        let Some(repository) = path.parent().and_then(Repository::around) else { return false };
        let large = self.store.limits.ignored_file_bytes;
        let work = &repository.work;
        let tracked = self.tracked.entry(work.clone()).or_insert_with(|| {
            let mut last_folder = PathBuf::new();
            let entries = repository.tracked(|entry| {
                let new_folder = entry.path.parent().filter(|folder| *folder != last_folder);
                new_folder.inspect(|folder| last_folder = folder.into()).is_some()
                    || u64::from(entry.size) > large
            });
            let mut tracked = HashSet::new();
            for entry in entries.unwrap_or_default() {
                let folders = entry.path.ancestors().skip(1).take_while(|folder| folder != work);
                tracked.extend(folders.filter(|folder| has_output_name(folder)).map(Path::to_owned));
                tracked.extend((u64::from(entry.size) > large).then_some(entry.path));
            }
            tracked
        });
        tracked.contains(path)
    }
}

/// At the top of a repository, its own and the user's excludes come first, and so count least.
fn read_rules(folder: &Path, repository: Option<&Repository>) -> Gitignore {
    let excludes = repository
        .map(|repository| [gitconfig_excludes_path(), Some(repository.common.join("info/exclude"))]);
    let files = excludes.into_iter().flatten().flatten().chain([folder.join(".gitignore")]);
    let mut builder = GitignoreBuilder::new(folder);
    for file in files.filter(|file| file.is_file()) {
        // A rule that cannot be read ignores nothing, which only covers more.
        builder.add(file);
    }
    builder.build().unwrap_or_else(|_| Gitignore::empty())
}
