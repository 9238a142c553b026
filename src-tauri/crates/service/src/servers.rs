//! A project's MCP servers.

use std::sync::Arc;

use belay_protocol::{RuleFile, ServerLog, ServerView};

use crate::{Result, Service, invalid};

const UNSUPPORTED: &str = "This build has no MCP client.";

impl Service {
    pub(crate) async fn list_servers(self: &Arc<Self>, _project: &str) -> Result<Vec<ServerView>> {
        Err(invalid(UNSUPPORTED))
    }

    pub(crate) async fn server_log(self: &Arc<Self>, _project: &str, _name: &str) -> Result<ServerLog> {
        Err(invalid(UNSUPPORTED))
    }

    pub(crate) async fn add_server(
        self: &Arc<Self>,
        _project: &str,
        _file: RuleFile,
        _name: &str,
        _json: &str,
    ) -> Result<()> {
        Err(invalid(UNSUPPORTED))
    }

    pub(crate) async fn remove_server(self: &Arc<Self>, _project: &str, _name: &str) -> Result<()> {
        Err(invalid(UNSUPPORTED))
    }

    pub(crate) async fn restart_server(self: &Arc<Self>, _project: &str, _name: &str) -> Result<()> {
        Err(invalid(UNSUPPORTED))
    }

    pub(crate) async fn sign_in(self: &Arc<Self>, _project: &str, _name: &str) -> Result<String> {
        Err(invalid(UNSUPPORTED))
    }
}
