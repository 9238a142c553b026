//! The commands here are only judged. The one test that runs some does so inside `bwrap`.

#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod fuzz;
#[cfg(unix)]
mod generated;
#[cfg(unix)]
mod project;
#[cfg(unix)]
mod rules;
mod sweeps;
