//! Tools, the servers that supply them, and slash commands.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A tool in the pool, offered or not.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ToolListing {
    pub name: String,
    pub description: String,
    pub schema: serde_json::Value,
    /// The MCP server that supplies it. Absent for a built-in.
    pub server: Option<String>,
    /// What it may do, in a few words.
    pub safety: String,
    pub tokens: u32,
    /// The model gets only its name until it asks for the rest.
    pub deferred: bool,
    pub switched_off: bool,
    /// Why the model does not get it.
    pub left_out: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerView {
    pub name: String,
    /// The file that names it.
    pub source: String,
    /// Its command line or URL, as written, with no variable expanded.
    pub target: String,
    /// It is in Belay's own settings, so it can be removed here.
    pub removable: bool,
    pub status: ServerStatus,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ServerStatus {
    /// Not started: the folder is not trusted, or the server is disabled.
    Held {
        reason: String,
    },
    Starting,
    /// `problems` names the tools that were left out, and why.
    Ready {
        tools: u32,
        protocol: String,
        problems: Vec<String>,
    },
    NeedsSignIn,
    /// The reason holds the exit status, if there is one.
    Failed {
        reason: String,
    },
}

/// The newest lines, with secrets masked.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct ServerLog {
    pub stderr: Vec<String>,
    pub traffic: Vec<Traffic>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Traffic {
    /// Milliseconds since 1970.
    pub at: u64,
    /// From Belay to the server.
    pub sent: bool,
    pub json: String,
}

/// A command, skill or MCP prompt. A message that starts with `/name` runs it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SlashCommand {
    pub name: String,
    pub description: String,
    pub argument_hint: Option<String>,
    pub source: String,
    /// Another of the same name wins.
    pub shadowed: bool,
}
