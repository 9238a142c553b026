//! Windows has no sandbox, so nothing is ever confined.

use std::io;

use belay_os::launch::{Confined, Launch};

use crate::Walls;

const REASON: &str = "Belay has no sandbox on Windows. To get one, run Belay inside WSL 2.";

#[derive(Default)]
pub struct Host;

pub fn probe() -> Result<(), String> {
    Err(REASON.into())
}

pub fn confine(_: &Walls, _: Launch) -> io::Result<Confined> {
    Err(io::Error::new(io::ErrorKind::Unsupported, REASON))
}
