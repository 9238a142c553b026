//! A command's run over a throwaway copy of the project.

use std::io;
use std::path::PathBuf;

use belay_os::launch::{Confined, Confinement, Launch};
use belay_protocol::ChangeKind;

#[cfg(target_os = "linux")]
use crate::linux::Overlay;
use crate::{Walls, explain};

/// Whether this machine can rehearse. The first call mounts a trial overlay.
pub fn can_rehearse() -> bool {
    static WORKS: std::sync::LazyLock<bool> = std::sync::LazyLock::new(Overlay::works);
    *WORKS
}

/// Runs commands with no network, over an overlay that is thrown away on drop.
pub struct Rehearsal {
    walls: Walls,
    overlay: Overlay,
}

#[derive(Debug, Default, PartialEq)]
pub struct Changes {
    pub files: Vec<Change>,
    /// More files changed than are listed.
    pub cut: bool,
}

/// A link's bytes are its target.
#[derive(Debug, PartialEq)]
pub struct Change {
    /// Relative to the project.
    pub path: PathBuf,
    pub kind: ChangeKind,
    /// Empty for a created file. `None` when the file is secret or too large to show.
    pub before: Option<Vec<u8>>,
    /// Empty for a deleted file. `None` when `before` is.
    pub after: Option<Vec<u8>>,
}

impl Rehearsal {
    pub(crate) fn new(walls: Walls) -> io::Result<Self> {
        Ok(Self { overlay: Overlay::mount(&walls.site.project)?, walls })
    }

    /// What the commands would have changed. Ask once they have ended and their guards are dropped.
    pub fn changes(&self) -> io::Result<Changes> {
        self.overlay.changes(&self.walls)
    }
}

impl Confinement for Rehearsal {
    fn confine(&self, launch: Launch) -> io::Result<Confined> {
        self.overlay.confine(&self.walls, launch)
    }

    fn explain_failure(&self, output: &str) -> Option<String> {
        explain::in_rehearsal(output, &*self.walls.hides, &self.walls.site)
    }
}

#[cfg(not(target_os = "linux"))]
enum Overlay {}

#[cfg(not(target_os = "linux"))]
impl Overlay {
    fn works() -> bool {
        false
    }

    fn mount(_: &std::path::Path) -> io::Result<Self> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "Commands can be previewed on Linux only."))
    }

    fn confine(&self, _: &Walls, _: Launch) -> io::Result<Confined> {
        match *self {}
    }

    fn changes(&self, _: &Walls) -> io::Result<Changes> {
        match *self {}
    }
}
