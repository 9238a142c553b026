//! What the real services demand of a history.

use std::collections::HashSet;

use serde_json::Value;

use crate::deferral;
use crate::received::{Received, Wire, list};

pub type Verdict = Result<(), String>;

pub fn require(holds: bool, complaint: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(complaint()) }
}

pub fn check(request: &Received) -> Verdict {
    require(request.body.is_object(), || "the body is not a JSON object".into())?;
    deferral::check(request)?;
    let mut calls = Calls::default();
    for (at, message) in request.messages().iter().enumerate() {
        match request.wire {
            Wire::Anthropic => check_anthropic(message, &mut calls),
            Wire::Responses => check_responses(message, &mut calls),
            Wire::Chat | Wire::Ollama => check_chat(message, &mut calls),
        }
        .map_err(|complaint| format!("messages.{at}: {complaint}"))?;
    }
    list(&request.body["system"]).iter().try_for_each(check_not_blank)?;
    calls.all_answered()
}

#[derive(Default)]
struct Calls<'a> {
    seen: HashSet<&'a str>,
    waiting: Vec<&'a str>,
}

impl<'a> Calls<'a> {
    fn made(&mut self, id: &'a Value) -> Verdict {
        let id = id.as_str().unwrap_or_default();
        let plain = id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
        require(plain && !id.is_empty(), || format!("call id `{id}` must match ^[a-zA-Z0-9_-]+$"))?;
        self.waiting.push(id);
        require(self.seen.insert(id), || format!("call ids must be unique: `{id}`"))
    }

    fn answered(&mut self, id: &Value) -> Verdict {
        let at = self.waiting.iter().position(|waiting| id == waiting);
        self.waiting.remove(at.ok_or_else(|| format!("result for {id}, which no call is waiting for"))?);
        Ok(())
    }

    fn all_answered(&self) -> Verdict {
        require(self.waiting.is_empty(), || format!("calls without a result right after: {:?}", self.waiting))
    }
}

fn check_not_blank(block: &Value) -> Verdict {
    let blank = block["type"] == "text" && block["text"].as_str().is_none_or(|text| text.trim().is_empty());
    require(!blank, || "text content blocks must contain non-whitespace text".into())
}

fn check_anthropic<'a>(message: &'a Value, calls: &mut Calls<'a>) -> Verdict {
    let content = &message["content"];
    let blocks = list(content);
    let empty = content.as_str().map_or(blocks.is_empty(), |text| text.trim().is_empty());
    require(!empty, || "all messages must have non-empty content".into())?;
    let results = blocks.iter().take_while(|block| block["type"] == "tool_result").count();
    for result in &blocks[..results] {
        calls.answered(&result["tool_use_id"])?;
        list(&result["content"]).iter().try_for_each(check_not_blank)?;
    }
    calls.all_answered()?;
    blocks[results..].iter().try_for_each(|block| match block["type"].as_str() {
        Some("tool_use") => {
            require(block["input"].is_object(), || "tool_use.input must be an object".into())?;
            calls.made(&block["id"])
        }
        Some("tool_result") => Err("a tool_result must come before any other content".into()),
        Some("thinking") => {
            require(is_filled(&block["signature"]), || "invalid `signature` in `thinking` block".into())?;
            require(block.get("cache_control").is_none(), || "thinking cannot have cache_control".into())
        }
        _ => check_not_blank(block),
    })
}

fn check_responses<'a>(item: &'a Value, calls: &mut Calls<'a>) -> Verdict {
    match item["type"].as_str() {
        Some("function_call" | "tool_search_call") => calls.made(&item["call_id"]),
        Some("function_call_output" | "tool_search_output") => calls.answered(&item["call_id"]),
        Some("reasoning") => {
            require(is_filled(&item["encrypted_content"]), || "reasoning has no encrypted_content".into())
        }
        _ if item["role"] == "user" => calls.all_answered(),
        _ => Ok(()),
    }
}

fn check_chat<'a>(message: &'a Value, calls: &mut Calls<'a>) -> Verdict {
    if message["role"] == "tool" {
        require(message["content"].is_string(), || "a tool message holds text only".into())?;
        return calls.answered(&message["tool_call_id"]);
    }
    calls.all_answered()?;
    list(&message["tool_calls"]).iter().try_for_each(|call| calls.made(&call["id"]))
}

fn is_filled(value: &Value) -> bool {
    value.as_str().is_some_and(|text| !text.is_empty())
}

/// Whether `later` only adds messages to `earlier`, cache markers aside.
pub fn check_extends(earlier: &Received, later: &Received) -> Verdict {
    for field in ["system", "instructions", "tools"] {
        let (before, after) = (&earlier.body[field], &later.body[field]);
        require(same(before, after), || format!("`{field}` changed from {before} to {after}"))?;
    }
    earlier.messages().iter().enumerate().try_for_each(|(at, before)| {
        let after = later.messages().get(at).unwrap_or(&Value::Null);
        require(same(before, after), || format!("message {at} changed from {before} to {after}"))
    })
}

/// The order of keys counts, as it does for a cache.
fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Object(left), Value::Object(right)) => {
            let [left, right] = [left, right]
                .map(|fields| fields.iter().filter(|(key, _)| *key != "cache_control").collect::<Vec<_>>());
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| a.0 == b.0 && same(a.1, b.1))
        }
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(a, b)| same(a, b))
        }
        _ => left == right,
    }
}
