//! Terminals, process trees and safe saves: the code that differs by system.

pub mod launch;
pub mod save;
