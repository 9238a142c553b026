//! The walls on macOS: `sandbox-exec` with a profile written for each command.

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

use belay_os::launch::{Confined, Environment, Launch};
use parking_lot::Mutex;
use tempfile::TempDir;

use crate::plan::{Plan, Planner};
use crate::{Walls, seatbelt};

#[derive(Default)]
pub struct Host {
    planner: Planner,
    temp: Mutex<Option<TempDir>>,
}

impl Host {
    fn temp(&self) -> io::Result<PathBuf> {
        let mut slot = self.temp.lock();
        match &*slot {
            Some(temp) if temp.path().is_dir() => temp.path().canonicalize(),
            _ => slot.insert(tempfile::Builder::new().prefix("belay-").tempdir()?).path().canonicalize(),
        }
    }
}

pub fn probe() -> Result<(), String> {
    let launch = Launch {
        program: "/usr/bin/true".into(),
        arguments: Vec::new(),
        folder: "/".into(),
        environment: Environment::new(),
        scratch: None,
    };
    let launch = seatbelt::wrap(&Plan::default(), &[1], Path::new("/private/var/empty"), launch);
    let complaint =
        match Command::new(launch.program).args(launch.arguments).envs(launch.environment).output() {
            Ok(output) if output.status.success() => return Ok(()),
            Ok(output) => String::from_utf8_lossy(&output.stderr).trim().to_string(),
            Err(error) => error.to_string(),
        };
    Err(format!("The sandbox cannot start ({complaint}). Belay must not itself be started inside a sandbox."))
}

pub fn confine(walls: &Walls, mut launch: Launch) -> io::Result<Confined> {
    let plan = walls.host.planner.plan(walls)?;
    launch.scratch = launch.scratch.map(|scratch| scratch.canonicalize()).transpose()?;
    let launch = seatbelt::wrap(&plan, &walls.grants.ports, &walls.host.temp()?, launch);
    Ok(Confined { launch, guard: Box::new(walls.host.clone()) })
}
