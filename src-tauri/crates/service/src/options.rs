//! The options that the window and the command line share.

use std::path::PathBuf;

use belay_protocol::Mode;
use clap::builder::{PossibleValuesParser, TypedValueParser};

#[derive(Debug, Clone, Default, clap::Args)]
pub struct Options {
    /// A preset such as anthropic, openai or ollama, or a provider from your settings
    #[arg(long, value_name = "NAME", global = true)]
    pub provider: Option<String>,
    /// The provider's address, in place of its usual one
    #[arg(long, value_name = "URL", global = true)]
    pub base_url: Option<String>,
    /// The model, as its provider names it
    #[arg(long, value_name = "ID", global = true)]
    pub model: Option<String>,
    /// What runs without asking
    #[arg(long, global = true, value_parser = mode_parser())]
    pub mode: Option<Mode>,
    /// Offer only Read, Edit and Bash
    #[arg(long, global = true)]
    pub simple: bool,
    /// Trust this folder for this run
    #[arg(long, global = true)]
    pub trust: bool,
    /// Also start the MCP servers in this file, which is laid out as .mcp.json
    #[arg(long, value_name = "FILE", global = true)]
    pub mcp_config: Vec<PathBuf>,
}

fn mode_parser() -> impl TypedValueParser<Value = Mode> {
    PossibleValuesParser::new(["plan", "ask", "edits", "auto", "bypass"])
        .try_map(|name| serde_json::from_value::<Mode>(name.into()))
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FrontEnd {
    /// Stays open: it watches settings, and takes a project's first snapshot ahead of need.
    Window,
    /// A person answers prompts in a terminal.
    Terminal,
    /// Nobody is there, so an ask is a refusal.
    Headless,
}
