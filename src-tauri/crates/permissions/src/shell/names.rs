//! The files that a recursive program comes to, or lists for another program to open.

use std::path::PathBuf;

use super::state::{Argument, Kind};
use super::sweep::{Found, Purpose, Sweep, is_odd};
use super::{Act, Analyser, Step, globs};
use crate::paths::resolve;

/// With more than this many, `destroys` names the folders that were searched instead.
const MAX_DESTROYED: usize = 1_000;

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

impl Analyser<'_> {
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
        let mut found = self.sweep(root, sweep, Purpose::Search, step);
        found.retain(|found| sweep.follows_links || !found.indirect);
        self.reach(found, step);
    }

    fn reach(&self, found: Vec<Found>, step: &mut Step) {
        let notable = |found: &Found| found.indirect || (!found.is_folder && self.policy.hides(&found.path));
        step.acts.extend(found.into_iter().filter(notable).map(|found| (Act::Reach, found.path)));
    }

    pub(super) fn look_up(&mut self, names: &Names, purpose: Purpose, step: &mut Step) -> Vec<Found> {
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
                    found.extend(self.sweep(root, sweep, purpose, step));
                    // The sweep saw what the link leads to, while the program may see the link.
                    found.extend(
                        step.folder.join(root).is_symlink().then(|| Found::named(root, &step.folder)),
                    );
                }
                Source::Tracked(_) => {}
            }
        }
        if let Source::Tracked(Some(sweep)) = &names.source {
            found.extend(self.sweep("", sweep, purpose, step));
        }
        // On its way to the next program, a name may be split, unquoted or taken for a wildcard.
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
                let purpose = if act == Act::Write { Purpose::Change } else { Purpose::HandOn };
                let found = self.look_up(names, purpose, step);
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
                    let found = self.sweep(&argument.text, &Sweep::default(), Purpose::Change, step);
                    let limited = found.into_iter().find(|found| self.policy.limits_writes(&found.path));
                    step.acts.extend(limited.map(|found| (Act::Write, found.path)));
                }
            }
            Kind::Names(names) => {
                let found = self.look_up(names, Purpose::Change, step);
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
