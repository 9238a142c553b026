//! MCP on the command line: waiting for a project's servers, and `belay mcp serve`.

use std::process::ExitCode;
use std::sync::Arc;

use belay_protocol::{Error, Project, ServerStatus};
use belay_service::Service;

use crate::terminal::report;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Offer Belay's own tools to another agent, on standard input and output
    Serve,
}

pub async fn serve(service: &Arc<Service>, project: &Project) -> Result<ExitCode, Error> {
    service.serve_tools(&project.path, project.mode).await.map(|()| ExitCode::SUCCESS)
}

/// Also says which servers' tools will be missing, and why.
pub async fn start_servers(service: &Arc<Service>, project: &Project) -> Result<(), Error> {
    for server in service.start_servers(&project.path).await? {
        let remarks = match server.status {
            ServerStatus::Ready { problems, .. } => problems,
            ServerStatus::Held { reason } => vec![format!("Not started. {reason}")],
            ServerStatus::Failed { reason } => vec![reason],
            ServerStatus::Starting => {
                vec!["It is not ready yet. Set MCP_TIMEOUT, in milliseconds, to wait longer.".to_owned()]
            }
            ServerStatus::NeedsSignIn => vec!["It needs you to sign in, in Belay's window.".to_owned()],
        };
        remarks.iter().for_each(|remark| report(&format!("belay: MCP server {}: {remark}", server.name)));
    }
    Ok(())
}
