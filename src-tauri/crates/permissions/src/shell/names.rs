//! The files that a recursive program comes to, or lists for another program to open.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use ignore::WalkBuilder;

use super::state::{Argument, Kind};
use super::{Act, Analyser, Step, globs};
use crate::paths::{resolve, slashed};

/// With more than this many, `destroys` names the folders that were searched instead.
const MAX_DESTROYED: usize = 1_000;
const TOO_MANY: &str = "It goes through too many files for Belay to check them.";

/// What a sweep does with one entry.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub takes: bool,
    pub enters: bool,
}

/// Gets the entry's path as the program would print it, and its type.
pub(super) type Chooser = Arc<dyn Fn(&str, std::fs::FileType) -> Choice + Send + Sync>;

/// A way of going through a folder. It may take more files than the program does, and never fewer.
#[derive(Clone, Default)]
pub(super) struct Sweep {
    pub skips_hidden: bool,
    pub skips_ignored: bool,
    pub follows_links: bool,
    pub max_depth: Option<usize>,
    /// As ripgrep's `--glob` and `--type`.
    pub globs: Vec<String>,
    pub types: Vec<String>,
    pub chooser: Option<Chooser>,
}

/// Names that are printed one to a line, to be looked up only if something opens them.
pub(super) struct Names {
    pub folder: PathBuf,
    pub roots: Vec<String>,
    pub source: Source,
}

pub(super) enum Source {
    /// The roots themselves.
    Listed,
    Swept(Sweep),
    /// What git tracks under the folder, and with a sweep, more.
    Tracked(Option<Sweep>),
}

impl PartialEq for Names {
    fn eq(&self, other: &Names) -> bool {
        std::ptr::eq(self, other)
    }
}

impl std::fmt::Debug for Names {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.roots.fmt(f)
    }
}

pub(super) struct Found {
    /// As the program prints it.
    pub name: String,
    pub path: PathBuf,
    pub is_folder: bool,
    /// `path` may lead elsewhere.
    pub indirect: bool,
}

impl Found {
    pub fn named(name: &str, folder: &Path) -> Found {
        let path = folder.join(name);
        Found { name: name.into(), is_folder: path.is_dir(), path, indirect: true }
    }
}

impl Sweep {
    fn walker(&self, root: &Path, folder: &Path) -> Option<WalkBuilder> {
        let mut walker = WalkBuilder::new(root);
        walker.standard_filters(self.skips_ignored).git_global(false).hidden(self.skips_hidden);
        walker.follow_links(self.follows_links).max_depth(self.max_depth);
        if self.skips_ignored {
            walker.add_custom_ignore_filename(".rgignore");
        }
        if !self.globs.is_empty() {
            let mut globs = ignore::overrides::OverrideBuilder::new(resolve(folder));
            self.globs.iter().try_for_each(|glob| globs.add(glob).ok().map(drop))?;
            walker.overrides(globs.build().ok()?);
        }
        if !self.types.is_empty() {
            let mut types = ignore::types::TypesBuilder::new();
            self.types.iter().fold(types.add_defaults(), |types, name| types.select(name));
            walker.types(types.build().ok()?);
        }
        Some(walker)
    }
}

impl Analyser<'_> {
    /// An empty `root` is the folder itself, when the program prints names without `./`.
    pub(super) fn sweep(&mut self, root: &str, sweep: &Sweep, step: &mut Step) -> Vec<Found> {
        let real = resolve(&step.path(root));
        let Some(mut walker) = sweep.walker(&real, &step.folder) else {
            step.doubt("Belay cannot tell which files it would search.");
            return Vec::new();
        };
        let printed = {
            let (root, real) = (root.to_owned(), real.clone());
            move |path: &Path| match slashed(path.strip_prefix(&real).unwrap_or(path)) {
                rest if root.is_empty() || root.ends_with('/') || rest.is_empty() => format!("{root}{rest}"),
                rest => format!("{root}/{rest}"),
            }
        };
        if let Some(chooser) = sweep.chooser.clone() {
            let printed = printed.clone();
            walker.filter_entry(move |entry| {
                let folder = entry.file_type().filter(|kind| kind.is_dir());
                folder
                    .map(|kind| chooser(&printed(entry.path()), kind))
                    .is_none_or(|choice| choice.enters || choice.takes)
            });
        }
        let mut found = Vec::new();
        let mut linked_folder: Option<PathBuf> = None;
        for entry in walker.build().flatten() {
            if !self.entries.spend(1) {
                step.doubt(TOO_MANY);
                step.unreadable = true;
                break;
            }
            linked_folder = linked_folder
                .filter(|folder| entry.path().starts_with(folder))
                .or_else(|| entry.path_is_symlink().then(|| entry.path().to_owned()));
            let (name, Some(kind)) = (printed(entry.path()), entry.file_type()) else { continue };
            if sweep.chooser.as_ref().is_none_or(|chooser| chooser(&name, kind).takes) {
                let indirect = linked_folder.is_some();
                found.push(Found { name, path: entry.into_path(), is_folder: kind.is_dir(), indirect });
            }
        }
        found
    }

    /// Reads every file under `root`.
    pub(super) fn search(&mut self, root: &str, sweep: &Sweep, step: &mut Step) {
        let path = resolve(&step.path(root));
        if !path.is_dir() {
            return step.act(Act::Read, root);
        }
        step.act(Act::List, root);
        // It asks for that reason already, and the disk may be large.
        if !self.policy.is_inside(&path)
            && self.policy.home.as_ref().is_some_and(|home| home.real.starts_with(&path))
        {
            step.unreadable = true;
            return step.doubt("It searches the whole home folder, which holds credentials.");
        }
        let mut found = self.sweep(root, sweep, step);
        found.retain(|found| sweep.follows_links || !found.indirect);
        self.reach(found, step);
    }

    fn reach(&self, found: Vec<Found>, step: &mut Step) {
        let notable = |found: &Found| found.indirect || (!found.is_folder && self.policy.hides(&found.path));
        step.acts.extend(found.into_iter().filter(notable).map(|found| (Act::Reach, found.path)));
    }

    pub(super) fn look_up(&mut self, names: &Names, step: &mut Step) -> Vec<Found> {
        if names.folder != step.folder {
            step.doubt("It opens files by names that were listed in another folder.");
        }
        let mut found = Vec::new();
        if let Source::Tracked(_) = names.source {
            found = self.tracked_names(&names.roots, step);
        }
        for root in &names.roots {
            match &names.source {
                Source::Listed => found.push(Found::named(root, &step.folder)),
                Source::Swept(sweep) => {
                    found.extend(self.sweep(root, sweep, step));
                    // The sweep saw what the link leads to, while the program may see the link.
                    found.extend(
                        step.folder.join(root).is_symlink().then(|| Found::named(root, &step.folder)),
                    );
                }
                Source::Tracked(_) => {}
            }
        }
        if let Source::Tracked(Some(sweep)) = &names.source {
            found.extend(self.sweep("", sweep, step));
        }
        // On its way to the next program, a name may be split, unquoted or taken for a wildcard.
        let is_odd = |c: char| c.is_whitespace() || "'\"\\*?[".contains(c);
        let odd: Vec<String> =
            found.iter().map(|found| found.name.clone()).filter(|name| name.contains(is_odd)).collect();
        for name in odd {
            let unquoted = name.replace(['\'', '"', '\\'], "");
            for piece in name.split_whitespace().chain(unquoted.split_whitespace()).chain([unquoted.trim()]) {
                let letters: Vec<_> = piece.chars().map(|c| (c, true)).collect();
                let matches = if globs::is_wild(&letters) { self.glob(&letters, step) } else { None };
                let pieces = matches.into_iter().flatten().chain([piece.to_owned()]);
                found.extend(pieces.map(|piece| Found::named(&piece, &step.folder)));
            }
        }
        if let Some(dashed) = found.iter().find(|found| found.name.starts_with('-') && found.name != "-") {
            step.doubt(format!("The file name {} would be taken for an option.", dashed.name));
        }
        found
    }

    /// Applies an act to the file or files that an argument names.
    pub(super) fn operand(&mut self, act: Act, argument: &Argument, step: &mut Step) {
        match &argument.kind {
            Kind::Exact => step.act(act, &argument.text),
            Kind::Names(names) => {
                let found = self.look_up(names, step);
                match act {
                    Act::Read => self.reach(found, step),
                    Act::Write => self.change_all(found, step),
                    _ => step.acts.extend(
                        found.into_iter().filter(|found| found.indirect).map(|found| (act, found.path)),
                    ),
                }
            }
            _ => step.doubt("It uses a file whose name is not known beforehand."),
        }
    }

    pub(super) fn change_all(&self, found: Vec<Found>, step: &mut Step) {
        step.doubt("It changes files.");
        let guarded = |found: &Found| {
            self.policy.is_protected(&found.path)
                || self.policy.limits_writes(&found.path)
                || !self.policy.project.holds(&found.path)
        };
        step.acts.extend(
            found.into_iter().filter(guarded).take(MAX_DESTROYED).map(|found| (Act::MayWrite, found.path)),
        );
    }

    /// Deletes or replaces what an argument names.
    pub(super) fn remove(&mut self, argument: &Argument, step: &mut Step) {
        match &argument.kind {
            Kind::Exact => {
                step.act(Act::Write, &argument.text);
                let path = step.path(&argument.text);
                step.destroy(&path);
                let real = resolve(&path);
                if self.policy.project.real.starts_with(&real) {
                    step.acts.push((Act::Write, self.policy.project.real.join(".git")));
                } else if self.policy.has_path_limits() && real.is_dir() && !path.is_symlink() {
                    let found = self.sweep(&argument.text, &Sweep::default(), step);
                    let limited = found.into_iter().find(|found| self.policy.limits_writes(&found.path));
                    step.acts.extend(limited.map(|found| (Act::Write, found.path)));
                }
            }
            Kind::Names(names) => {
                let found = self.look_up(names, step);
                let paths: Vec<PathBuf> = match found.len() {
                    0..=MAX_DESTROYED => found.iter().map(|found| found.path.clone()).collect(),
                    _ => names.roots.iter().map(|root| step.folder.join(root)).collect(),
                };
                paths.iter().for_each(|path| step.destroy(path));
                self.change_all(found, step);
            }
            _ => self.operand(Act::Write, argument, step),
        }
    }
}
