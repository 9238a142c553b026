//! One piece of a command, and what it does.

use std::ops::Range;
use std::path::{Path, PathBuf};

use crate::paths::native;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Act {
    Read,
    /// Reads names, sizes and dates.
    List,
    /// A search through a folder would come to this file.
    Reach,
    /// Reads git's copy of the file.
    History,
    Write,
    /// One of many files that it may go on to change.
    MayWrite,
    /// Hands the file to a program that Belay knows little about.
    Mention,
}

#[derive(Debug, Default)]
pub(crate) struct Step {
    pub span: Range<usize>,
    /// Why it is not known to be read-only.
    pub doubt: Option<String>,
    pub acts: Vec<(Act, PathBuf)>,
    /// Every spelling that a deny or ask rule is tried on.
    pub forms: Vec<String>,
    /// When some words are not known: the text before the first of them.
    pub known_start: Option<String>,
    /// The spellings that an allow rule is tried on.
    pub allowable: Vec<String>,
    /// More spellings, for rules without a wildcard.
    pub allowable_exactly: Vec<String>,
    /// The pattern of a narrow rule that allows it.
    pub suggestion: Option<String>,
    /// It is run by another step that needs approval as a whole, such as `sudo`. It is followed only for
    /// what approving that step would not cover.
    pub watched: bool,
    pub unreadable: bool,
    pub warnings: Vec<String>,
    pub destroys: Vec<PathBuf>,
    pub reaches_network: bool,
    pub(super) links: bool,
    pub(super) folder: PathBuf,
    /// `folder` is only one of the folders that it may run in.
    pub(super) lost: bool,
}

impl Step {
    /// It makes a hard link, or runs a command that is not known.
    pub fn may_link(&self) -> bool {
        self.links || self.known_start.as_ref().is_some_and(String::is_empty)
    }

    pub(super) fn doubt(&mut self, why: impl Into<String>) {
        self.doubt.get_or_insert_with(|| why.into());
    }

    pub(super) fn doubt_arguments(&mut self, program: &str) {
        self.doubt(format!("Belay cannot tell which arguments {program} gets."));
    }

    pub(super) fn path(&mut self, name: &str) -> PathBuf {
        let name = native(name);
        if self.lost && name.is_relative() {
            self.doubt("Belay cannot tell which folder this runs in.");
        }
        let path = self.folder.join(name);
        if crate::paths::tidy(&path).starts_with("/proc/self") || path.starts_with("/dev/fd") {
            self.doubt("It names a path whose meaning depends on the process that opens it.");
        }
        path
    }

    pub(super) fn act(&mut self, act: Act, name: &str) {
        let harmless: &[&str] = match act {
            Act::Write => &["/dev/null", "/dev/stdout", "/dev/stderr"],
            _ => &["/dev/null", "/dev/stdin"],
        };
        if !harmless.contains(&name) {
            let path = self.path(name);
            self.acts.push((act, path));
        }
    }

    /// Writes over what is there.
    pub(super) fn overwrite(&mut self, name: &str) {
        self.act(Act::Write, name);
        let path = self.path(name);
        if path.is_file() && !path.starts_with("/dev") {
            self.destroy(&crate::paths::resolve(&path));
        }
    }

    /// Removing a link destroys the link, not its target.
    pub(super) fn destroy(&mut self, path: &Path) {
        if path.symlink_metadata().is_ok() {
            let through_link = path.as_os_str().as_encoded_bytes().ends_with(b"/");
            self.destroys.push(match (path.parent(), path.file_name()) {
                (Some(folder), Some(name)) if !through_link => crate::paths::resolve(folder).join(name),
                _ => crate::paths::resolve(path),
            });
        }
    }
}
