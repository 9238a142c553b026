//! Providers' own ways to load a tool in mid-conversation. Without one, a definition is plain text
//! in a result, and the model calls the tool through a dispatcher.

use belay_protocol::Api;
use belay_protocol::message::{ToolResult, ToolSpec};

use crate::concessions::Concessions;
use crate::{Config, Prompt};

/// The tool that loads the others. Responses has a tool type of its own in its place.
pub const SEARCH_TOOL: &str = "ToolSearch";

/// Anthropic takes ten times as many, but every request uploads them all.
const MOST_UPLOADED: usize = 1000;

/// What a server's complaint about deferral, or about a deferred tool's schema, has in it.
pub const COMPLAINTS: &[&str] = &[
    "defer",
    "tool_reference",
    "tool reference",
    "tool_search",
    "tool search",
    "namespace",
    "tools.",
    "tools[",
    "schema",
];

/// The tools that the provider defers itself: all or none.
pub fn native<'a>(prompt: Prompt<'a>, config: &Config, concessions: Concessions) -> &'a [ToolSpec] {
    let wire_can = match config.api {
        Api::Anthropic => prompt.deferred.len() <= MOST_UPLOADED,
        Api::Responses => true,
        Api::Chat | Api::Ollama => false,
    };
    let can_search = prompt.tools.iter().any(|tool| tool.name == SEARCH_TOOL);
    let wanted = config.native_deferral && !config.text_tools && !concessions.no_deferral;
    if wire_can && can_search && wanted { prompt.deferred } else { &[] }
}

/// The definitions that may stand for a result's text. A tool that came or changed since the
/// conversation began is not among `deferred`, and a reference to it would be refused, or stale.
pub fn loaded_by<'a>(result: &'a ToolResult, deferred: &[ToolSpec]) -> &'a [ToolSpec] {
    let all_known = result.definitions.iter().all(|definition| deferred.contains(definition));
    if all_known && !result.is_error { &result.definitions } else { &[] }
}
