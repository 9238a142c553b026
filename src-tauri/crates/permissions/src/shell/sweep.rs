//! Goes through a folder as a recursive program would.
//!
//! Few entries can change a verdict: folders, links, hidden files and oddly named ones. Those of each folder
//! are remembered, so that a sweep costs a `stat` for each folder and nothing for an ordinary file.

use std::ffi::OsString;
use std::fs::FileType;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use ignore::{IncrementalIgnore, WalkBuilder};

use super::{Analyser, MAX_ENTRIES, Step};
use crate::paths::{resolve, slashed};

const TOO_MANY: &str = "It goes through too many files for Belay to check them.";

/// What a sweep does with one entry.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub takes: bool,
    pub enters: bool,
}

/// Gets the entry's path as the program would print it, and its type.
pub(super) type Chooser = Rc<dyn Fn(&str, FileType) -> Choice>;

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

/// What becomes of the files, which decides whether ordinary ones may be passed over.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Purpose {
    Search,
    /// Their names go to another program, which only reads.
    HandOn,
    Change,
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

#[derive(Debug)]
pub(crate) struct Listing {
    entries: Vec<(OsString, FileType)>,
    /// With those that were passed over.
    total: usize,
}

impl Listing {
    fn read(folder: &Path, keeps: impl Fn(&std::fs::DirEntry, FileType) -> bool) -> Option<Listing> {
        let mut listing = Listing { entries: Vec::new(), total: 0 };
        for entry in std::fs::read_dir(folder).ok()?.take(MAX_ENTRIES).flatten() {
            listing.total += 1;
            let kind = entry.file_type().ok().filter(|kind| keeps(&entry, *kind));
            listing.entries.extend(kind.map(|kind| (entry.file_name(), kind)));
        }
        Some(listing)
    }
}

/// A name with such a character may not reach the next program as it is.
pub(super) fn is_odd(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\'' | '"' | '\\' | '*' | '?' | '[')
}

fn is_awkward(name: &str) -> bool {
    name.starts_with('-') || name.contains(is_odd)
}

/// An entry that the sweep has come to.
struct Visit {
    /// From the root.
    relative: PathBuf,
    depth: usize,
    kind: FileType,
    /// It is a link, or lies behind one.
    indirect: bool,
}

impl Sweep {
    /// `None` if a glob or a type is not understood.
    fn filters(&self, root: &Path, folder: &Path) -> Option<IncrementalIgnore> {
        let mut walker = WalkBuilder::new(root);
        walker.standard_filters(self.skips_ignored).git_global(false).hidden(self.skips_hidden);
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
        walker.build_matchers().pop()
    }

    /// The type that the program sees. `None` for a link that it cannot follow, or that leads back up.
    fn kind_of(&self, path: &Path, kind: FileType, depth: usize) -> Option<FileType> {
        if !(kind.is_symlink() && self.follows_links) {
            return Some(kind);
        }
        let (kind, real) = (path.metadata().ok()?.file_type(), resolve(path));
        let loops = kind.is_dir() && path.ancestors().skip(1).take(depth).any(|above| resolve(above) == real);
        (!loops).then_some(kind)
    }
}

impl Analyser<'_> {
    /// An empty `root` is the folder itself, when the program prints names without `./`.
    pub(super) fn sweep(
        &mut self,
        root: &str,
        sweep: &Sweep,
        purpose: Purpose,
        step: &mut Step,
    ) -> Vec<Found> {
        let real = resolve(&step.path(root));
        let Some(mut filters) = sweep.filters(&real, &step.folder) else {
            step.doubt("Belay cannot tell which files it would search.");
            return Vec::new();
        };
        let top = |kind| Visit { relative: PathBuf::new(), depth: 0, kind, indirect: false };
        let mut waiting = Vec::from_iter(real.metadata().map(|about| top(about.file_type())));
        let mut found = Vec::new();
        while let Some(Visit { relative, depth, kind, indirect }) = waiting.pop() {
            let path = if depth == 0 { real.clone() } else { real.join(&relative) };
            let Some(kind) = sweep.kind_of(&path, kind, depth) else { continue };
            if depth > 0 && filters.matched(&relative, kind.is_dir()).is_ignore() {
                continue;
            }
            let slash = if root.is_empty() || root.ends_with('/') || depth == 0 { "" } else { "/" };
            let name = format!("{root}{slash}{}", slashed(&relative));
            let everything = Choice { takes: true, enters: true };
            let Choice { takes, enters } =
                sweep.chooser.as_ref().map_or(everything, |choose| choose(&name, kind));

            if kind.is_dir()
                && (enters || takes || depth == 0)
                && sweep.max_depth.is_none_or(|most| depth < most)
            {
                let whole = indirect
                    || purpose == Purpose::Change
                    || (purpose == Purpose::HandOn && is_awkward(&name));
                let listing = self.listing(&path, whole);
                if !self.entries.spend(listing.as_ref().map_or(0, |listing| listing.total)) {
                    step.doubt(TOO_MANY);
                    step.unreadable = true;
                    break;
                }
                waiting.extend(listing.iter().flat_map(|listing| &listing.entries).map(|(name, kind)| {
                    Visit {
                        relative: relative.join(name),
                        depth: depth + 1,
                        kind: *kind,
                        indirect: indirect || kind.is_symlink(),
                    }
                }));
            }
            if takes {
                found.push(Found { name, path, is_folder: kind.is_dir(), indirect });
            }
        }
        found
    }

    /// `None` for a folder that cannot be listed, by the program either.
    fn listing(&self, folder: &Path, whole: bool) -> Option<Arc<Listing>> {
        if whole {
            return Listing::read(folder, |_, _| true).map(Arc::new);
        }
        self.policy.listings.get(folder, folder, || {
            Listing::read(folder, |entry, kind| {
                !kind.is_file()
                    || is_awkward(&entry.file_name().to_string_lossy())
                    || self.policy.hides(&entry.path())
            })
        })
    }
}
