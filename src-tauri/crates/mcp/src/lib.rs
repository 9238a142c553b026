//! The MCP client, and Belay's own tools as an MCP server. Both speak both eras of the protocol.
//!
//! [`Sources`] name a project's servers, and [`Servers`] keeps them running and gives their tools.

mod catalog;
mod config;
mod connection;
mod content;
mod elicitation;
#[cfg(test)]
mod fuzz;
mod handshake;
mod http;
mod link;
mod log;
mod names;
mod oauth;
mod process;
mod prompts;
mod resources;
mod schema;
mod serve;
mod server;
mod servers;
mod sources;
mod tool;

use std::sync::Arc;

use belay_os::launch::Environment;
use belay_output::Secrets;
pub use config::check_entry;
use futures::future::BoxFuture;
pub use names::may_come_from_a_server;
pub use serve::{Answered, Hints, Toolbox, serve};
pub use servers::Servers;
pub use sources::{SERVERS_KEY, Sources};

/// What the client needs of the app around it.
pub trait Surroundings: Send + Sync {
    /// The person's environment, less the providers' keys.
    fn environment(&self) -> BoxFuture<'_, Environment>;

    fn secrets(&self) -> Arc<Secrets>;

    fn add_secrets(&self, values: Vec<String>);

    /// May block. Without a keychain there is nothing.
    fn read_keychain(&self, account: &str) -> Option<String>;

    /// May block.
    fn save_in_keychain(&self, account: &str, value: &str) -> Result<(), String>;

    /// A server's status or tools have changed.
    fn changed(&self);
}

/// An error with its causes, which say more than it does.
fn explain(error: &(dyn std::error::Error + 'static)) -> String {
    let mut words = String::new();
    for cause in std::iter::successors(Some(error), |error| error.source()).map(ToString::to_string) {
        if !words.contains(&cause) {
            words = if words.is_empty() { cause } else { format!("{words}: {cause}") };
        }
    }
    words
}
