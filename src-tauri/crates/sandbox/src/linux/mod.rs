//! The walls on Linux: one `bwrap` for each command, inside namespaces that a project's commands share.

mod bwrap;
mod changes;
mod git_view;
mod keeper;
mod mounts;
mod overlay;
mod placeholders;
mod ports;
mod seccomp;
mod sockets;

use std::io;
use std::sync::Arc;

use belay_os::launch::{Confined, Launch};
use parking_lot::Mutex;

use crate::Walls;
use crate::plan::Planner;
use bwrap::Call;
pub use bwrap::probe;
use keeper::Keeper;
use mounts::Mounts;
pub use overlay::Overlay;

#[derive(Default)]
pub struct Host {
    planner: Planner,
    keeper: Mutex<Option<Arc<Keeper>>>,
    sockets: sockets::HostSockets,
    indexes: git_view::Indexes,
    bridges: ports::Bridges,
}

impl Host {
    fn keeper(&self) -> io::Result<Arc<Keeper>> {
        let mut slot = self.keeper.lock();
        match &*slot {
            Some(keeper) if keeper.is_alive() => Ok(keeper.clone()),
            _ => Ok(slot.insert(Arc::new(Keeper::start()?)).clone()),
        }
    }
}

pub fn confine(walls: &Walls, launch: Launch) -> io::Result<Confined> {
    let host = &walls.host;
    let keeper = host.keeper()?;
    let plan = host.planner.plan(walls)?;
    let mut call = Call::new(&keeper)?;
    let mut mounts = Mounts::new(&plan, &keeper, &launch)?;
    for folder in &plan.writable {
        mounts.write(folder, folder);
    }
    mounts.hide(&plan, host.sockets.list()?);
    mounts.protect(&plan, &keeper, &mut call.placeholders)?;
    git_view::add(&plan, &host.indexes, &mut mounts, &mut call, git_view::Repair::Allowed)?;
    call.bridges = Some(host.bridges.open(&walls.grants.ports, &keeper)?);
    call.wrap(launch, &mounts)
}
