//! The built-in tools, one module each. Adding one is a file and a line in [`pool`].

#![cfg_attr(not(feature = "search"), allow(dead_code, reason = "`files` also serves Glob and Grep"))]

use std::sync::Arc;

use belay_tools::{AnyTool, erase};
pub use shell::Shell;

mod agent;
mod ask_user;
mod bash;
#[cfg(test)]
#[allow(dead_code, reason = "each tool's tests use only a part of it")]
mod bench;
mod edit;
mod files;
#[cfg(feature = "search")]
mod glob;
#[cfg(feature = "search")]
mod grep;
mod job;
mod read;
mod shell;
mod skill;
mod task_list;
#[cfg(feature = "web")]
mod web_fetch;
mod write;

/// The built-in tools of one conversation.
pub fn pool(shell: &Arc<Shell>, project: &Arc<belay_project::Project>) -> Vec<Arc<dyn AnyTool>> {
    vec![
        erase(agent::Agent),
        erase(ask_user::AskUser),
        erase(bash::Bash(shell.clone())),
        erase(edit::Edit),
        #[cfg(feature = "search")]
        erase(glob::Glob),
        #[cfg(feature = "search")]
        erase(grep::Grep),
        erase(job::Job(shell.clone())),
        erase(read::Read),
        erase(skill::Skill::of(project)),
        erase(task_list::TaskList),
        #[cfg(feature = "web")]
        erase(web_fetch::WebFetch::default()),
        erase(write::Write),
    ]
}
