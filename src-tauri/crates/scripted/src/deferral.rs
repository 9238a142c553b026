//! Deferred tools, as Anthropic Messages and OpenAI Responses judge and expand them.

use std::collections::HashSet;

use serde_json::Value;

use crate::received::{Received, Wire, list};
use crate::rules::{Verdict, require};

/// Responses' search tool has no name. A script calls it by this one, as on the other wires.
pub const SEARCH_TOOL: &str = "ToolSearch";
const MOST_DEFERRED: usize = 10_000;

pub fn is_deferred(tool: &Value) -> bool {
    tool["defer_loading"] == true
}

impl Received {
    pub(crate) fn tools(&self) -> &[Value] {
        list(&self.body["tools"])
    }

    pub(crate) fn has_search_type(&self) -> bool {
        self.tools().iter().any(|tool| tool["type"] == "tool_search")
    }

    /// The bytes of the body, less the deferred tools, which the model does not see.
    pub fn size_seen(&self) -> usize {
        let hidden =
            self.tools().iter().filter(|tool| is_deferred(tool)).map(|tool| tool.to_string().len() + 1);
        self.size.saturating_sub(hidden.sum())
    }

    /// The definitions that the references in a result's content stand for.
    pub(crate) fn referenced<'a>(&'a self, content: &'a Value) -> impl Iterator<Item = &'a Value> {
        references(content).filter_map(|name| self.tools().iter().find(|tool| tool["name"] == *name))
    }

    /// Responses puts a loaded function in a namespace of its own.
    pub(crate) fn has_loaded(&self, name: &str) -> bool {
        self.messages().iter().flat_map(|item| list(&item["tools"])).any(|tool| tool["name"] == name)
    }
}

fn references(content: &Value) -> impl Iterator<Item = &Value> {
    list(content).iter().filter(|block| block["type"] == "tool_reference").map(|block| &block["tool_name"])
}

pub fn check(request: &Received) -> Verdict {
    match request.wire {
        Wire::Anthropic => check_anthropic(request),
        Wire::Responses => check_responses(request),
        Wire::Chat | Wire::Ollama => {
            require(!request.tools().iter().any(is_deferred), || "unknown parameter `defer_loading`".into())
        }
    }
}

fn check_anthropic(request: &Received) -> Verdict {
    let tools = request.tools();
    let deferred: Vec<_> = tools.iter().filter(|tool| is_deferred(tool)).collect();
    let names: HashSet<_> = tools.iter().map(|tool| &tool["name"]).collect();
    require(names.len() == tools.len(), || "tool names must be unique".into())?;
    require(tools.is_empty() || deferred.len() < tools.len(), || "all tools cannot be deferred".into())?;
    require(deferred.len() <= MOST_DEFERRED, || "too many deferred tools".into())?;
    let uncached = deferred.iter().all(|tool| tool.get("cache_control").is_none());
    require(uncached, || "a deferred tool cannot have cache_control".into())?;
    for block in request.messages().iter().flat_map(|message| list(&message["content"])) {
        let (content, count) = (&block["content"], references(&block["content"]).count());
        require(count == 0 || count == list(content).len(), || {
            "tool_reference blocks cannot be mixed with other content".into()
        })?;
        for name in references(content) {
            require(names.contains(name), || format!("tool reference {name} not found in available tools"))?;
        }
    }
    Ok(())
}

fn check_responses(request: &Received) -> Verdict {
    let (mut searches, mut loaded) = (HashSet::new(), HashSet::new());
    let mut defers = request.tools().iter().any(is_deferred);
    for item in request.messages() {
        match item["type"].as_str().unwrap_or_default() {
            "tool_search_call" => {
                require(item["arguments"].is_object(), || "a search's arguments must be an object".into())?;
                searches.insert(&item["call_id"]);
                defers = true;
            }
            kind @ ("tool_search_output" | "function_call_output") => {
                let fits = searches.contains(&item["call_id"]) == (kind == "tool_search_output");
                require(fits, || format!("{kind} answers a call of another type"))?;
                loaded.extend(list(&item["tools"]).iter().map(|tool| &tool["name"]));
            }
            "function_call" if loaded.contains(&item["name"]) => {
                require(item["namespace"].is_string(), || format!("missing namespace for {}", item["name"]))?;
            }
            _ => {}
        }
    }
    require(!defers || request.has_search_type(), || "deferred tools require tools.tool_search".into())
}
