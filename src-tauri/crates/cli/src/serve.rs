//! MCP on the command line: waiting for a project's servers, and `belay mcp serve`.

use std::process::ExitCode;
use std::sync::Arc;

use belay_protocol::{Error, Project, ServerStatus};
use belay_service::{Events, Service};

use crate::terminal::report;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Offer Belay's own tools to another agent, on standard input and output
    Serve,
}

pub async fn serve(
    service: &Arc<Service>,
    events: &mut Events,
    project: &Project,
) -> Result<ExitCode, Error> {
    // Nobody reads the events, and they must not pile up.
    let discard = async {
        while events.next().await.is_some() {}
        std::future::pending().await
    };
    tokio::select! {
        served = service.serve_tools(&project.path, project.mode) => served.map(|()| ExitCode::SUCCESS),
        never = discard => never,
    }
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
