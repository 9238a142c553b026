//! Starts a task's MCP servers afresh for an attempt, and none of the person's.

use std::sync::Arc;

use belay_eval::Scene;
use belay_mcp::{SERVERS_KEY, Servers, Sources, Surroundings};
use belay_os::launch::Environment;
use belay_output::Secrets;
use belay_permissions::Places;
use belay_project::Project;
use belay_protocol::{ServerStatus, ServerView};
use futures::future::BoxFuture;
use serde_json::json;

use crate::{Result, invalid, storage};

/// Fails unless every one of them is ready: an attempt without its tools would measure nothing.
pub(super) async fn start(
    scene: &Scene,
    project: Arc<Project>,
    mut environment: Environment,
) -> Result<Servers> {
    let named = [scene.state.join("servers.json")];
    std::fs::write(&named[0], json!({SERVERS_KEY: scene.servers}).to_string()).map_err(storage)?;
    environment.extend([
        ("STATE".into(), scene.state.clone().into()),
        ("PROJECT".into(), scene.project.clone().into()),
    ]);
    let places = Places { project: scene.suite.clone(), ..project.places.clone() };
    let servers = Servers::new(Arc::new(Around { project, environment }));
    // Not trusted, so that only the named file starts any.
    servers.load(|| Sources {
        places: &places,
        trusted: false,
        named: &named,
        neutral_folder: scene.state.clone(),
    });
    // It may hold tokens, and verifiers get a copy of this folder.
    std::fs::remove_file(&named[0]).ok();
    scene.cancel.run_until_cancelled(servers.settled()).await;

    let fault = |ServerView { name, status, .. }| {
        let why = match status {
            _ if !scene.servers.contains_key(&name) => return None,
            ServerStatus::Ready { .. } => return None,
            ServerStatus::Held { reason } | ServerStatus::Failed { reason } => reason,
            ServerStatus::Starting => "It was stopped.".to_owned(),
            ServerStatus::NeedsSignIn => "It needs a sign-in. Give it a token in its headers.".to_owned(),
        };
        Some(invalid(format!("The server {name} did not start. {why}")))
    };
    let Some(fault) = servers.views().into_iter().find_map(fault) else { return Ok(servers) };
    servers.end().await;
    Err(fault)
}

struct Around {
    project: Arc<Project>,
    environment: Environment,
}

impl Surroundings for Around {
    fn environment(&self) -> BoxFuture<'_, Environment> {
        Box::pin(async { self.environment.clone() })
    }

    fn secrets(&self) -> Arc<Secrets> {
        self.project.secrets.last_known()
    }

    fn add_secrets(&self, values: Vec<String>) {
        self.project.secrets.add_values(values);
    }

    /// An unattended agent never acts as the person.
    fn read_keychain(&self, _account: &str) -> Option<String> {
        None
    }

    fn save_in_keychain(&self, _account: &str, _value: &str) -> std::result::Result<(), String> {
        Err("An evaluation keeps no sign-in.".to_owned())
    }

    fn changed(&self) {}
}
