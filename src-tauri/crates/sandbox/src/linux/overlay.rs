//! Mounts the project under an overlay that takes all writes.
//!
//! `bwrap` has `--overlay` only from 0.11, so the mount is made in the keeper's namespace instead.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use belay_os::launch::{Confined, Launch};
use rustix::mount::{MountFlags, mount};
use rustix::thread::ThreadNameSpaceType;

use super::bwrap::Call;
use super::keeper::Keeper;
use super::mounts::{Mount, Mounts};
use super::{changes, git_view};
use crate::{Changes, Walls};

/// Relative names, because a project's path may hold the commas and colons that separate options.
const OPTIONS: &std::ffi::CStr = c"lowerdir=lower,upperdir=upper,workdir=work,userxattr";

/// Has a keeper of its own, and so shares no network and no temp folder with real commands.
pub struct Overlay {
    project: PathBuf,
    keeper: Arc<Keeper>,
}

impl Overlay {
    pub fn works() -> bool {
        crate::unavailable().is_none()
            && tempfile::tempdir().is_ok_and(|empty| Self::mount(empty.path()).is_ok())
    }

    pub fn mount(project: &Path) -> io::Result<Self> {
        let (project, keeper) = (project.canonicalize()?, Arc::new(Keeper::start()?));
        for name in ["upper", "work", "merged"] {
            fs::create_dir(keeper.folder.join(name))?;
        }
        std::os::unix::fs::symlink(&project, keeper.folder.join("lower"))?;
        let mounted = keeper.inside(ThreadNameSpaceType::MOUNT, || {
            rustix::process::chdir(&keeper.folder)?;
            mount("overlay", "merged", "overlay", MountFlags::empty(), OPTIONS)
        });
        mounted.map_err(|error| {
            io::Error::other(format!(
                "The project cannot be put under an overlay ({error}). That needs Linux 5.11 and a project \
                 with nothing mounted inside it."
            ))
        })?;
        Ok(Self { project, keeper })
    }

    /// Nothing is protected: a write to a hook is harmless here, and is what a preview should show.
    pub fn confine(&self, walls: &Walls, launch: Launch) -> io::Result<Confined> {
        let plan = walls.host.planner.plan(walls)?;
        let mut call = Call::new(&self.keeper)?;
        let mut mounts = Mounts::new(&plan, &self.keeper, &launch)?;
        for folder in &plan.writable {
            mounts.set(folder, Mount::ReadOnly(folder.clone()));
        }
        mounts.write(&self.project, &self.keeper.folder.join("merged"));
        mounts.hide(&plan, walls.host.sockets.list()?);
        git_view::add(&plan, &walls.host.indexes, &mut mounts, &mut call, git_view::Repair::Forbidden)?;
        call.wrap(launch, &mounts)
    }

    pub fn changes(&self, walls: &Walls) -> io::Result<Changes> {
        changes::between(&self.project, &self.keeper.folder.join("upper"), &*walls.hides)
    }
}
