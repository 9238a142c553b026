//! One fixed tool through which a model calls the tools that it loaded late, so that loading one
//! never changes the request's prefix. It is unwrapped before rules and cards see the call.

use std::sync::LazyLock;

use belay_protocol::message::ToolSpec;
use serde_json::{Value, json};

use crate::ToolError;

pub const SEARCH_TOOL: &str = "ToolSearch";
pub const DISPATCHER: &str = "CallTool";

static NO_FIELDS: LazyLock<Value> = LazyLock::new(|| json!({}));

pub(crate) fn dispatcher_spec() -> ToolSpec {
    ToolSpec {
        name: DISPATCHER.to_owned(),
        description: format!(
            "Calls a tool that {SEARCH_TOOL} has loaded but that is not in your tool list, and returns its result."
        ),
        schema: json!({
            "type": "object",
            "properties": {"name": {"type": "string"}, "input": {"type": "object", "additionalProperties": true}},
            "required": ["name", "input"],
        }),
    }
}

/// The tool and input that a call is really for.
pub fn unwrap_dispatch<'a>(tool: &'a str, input: &'a Value) -> Result<(&'a str, &'a Value), ToolError> {
    if tool != DISPATCHER {
        return Ok((tool, input));
    }
    let has_other_fields =
        input.as_object().is_none_or(|fields| fields.keys().any(|key| key != "name" && key != "input"));
    match input["name"].as_str() {
        Some(name) if !has_other_fields && input["input"].is_object() => Ok((name, &input["input"])),
        Some(name) if !has_other_fields && input["input"].is_null() => Ok((name, &NO_FIELDS)),
        _ => Err(format!(
            r#"Invalid input for {DISPATCHER}. Call it as {{"name": "the tool", "input": {{its fields}}}}."#
        )
        .into()),
    }
}

pub fn not_loaded(tool: &str) -> ToolError {
    format!(r#"{tool} is not loaded yet. Call {SEARCH_TOOL} with {{"query": "{tool}"}} to get its definition, then call it."#).into()
}
