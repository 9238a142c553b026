//! The built-in tools, one module each. Adding one is a file and a line in [`pool`].

use std::sync::Arc;

use belay_tools::{AnyTool, erase};
pub use shell::Shell;

mod bash;
#[cfg(test)]
#[allow(dead_code, reason = "each tool's tests use only a part of it")]
mod bench;
mod edit;
mod files;
mod glob;
mod grep;
mod job;
mod read;
mod shell;
mod write;

/// The built-in tools of one conversation.
pub fn pool(shell: &Arc<Shell>, _project: &Arc<belay_project::Project>) -> Vec<Arc<dyn AnyTool>> {
    vec![
        erase(bash::Bash(shell.clone())),
        erase(edit::Edit),
        erase(glob::Glob),
        erase(grep::Grep),
        erase(job::Job(shell.clone())),
        erase(read::Read),
        erase(write::Write),
    ]
}
