//! Terminals, process trees and safe saves: the code that differs by system.

pub mod environment;
pub mod launch;
pub mod lock;
pub mod opener;
pub mod paths;
#[cfg(unix)]
mod profile;
pub mod save;
pub mod terminal;
