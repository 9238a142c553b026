//! The commands here are only judged. The one test that runs some does so inside `bwrap`.
#![cfg(unix)]

mod commands;
mod fuzz;
mod generated;
mod project;
mod rules;
mod sweeps;
