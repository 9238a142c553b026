//! A recorded request, and ways to read it that are the same on every wire.

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Instant;

use serde_json::Value;

use crate::deferral::{SEARCH_TOOL, is_deferred};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Wire {
    Anthropic,
    Responses,
    Chat,
    Ollama,
}

impl Wire {
    pub(crate) fn of(path: &str) -> Option<Self> {
        let path = path.split('?').next()?;
        [
            ("/v1/messages", Self::Anthropic),
            ("/v1/responses", Self::Responses),
            ("/v1/chat/completions", Self::Chat),
            ("/api/chat", Self::Ollama),
        ]
        .into_iter()
        .find_map(|(ending, wire)| path.ends_with(ending).then_some(wire))
    }
}

#[derive(Debug)]
pub struct Received {
    /// Counts model calls from 0.
    pub number: usize,
    pub wire: Wire,
    pub path: String,
    /// Names are in lower case.
    pub headers: HashMap<String, String>,
    pub body: Value,
    /// The body's length in bytes.
    pub size: usize,
    /// When the body's last byte had been read.
    pub received: Instant,
    /// Why it got a 400 in place of the next scripted reply.
    pub rejection: Option<String>,
    pub(crate) ended: OnceLock<Instant>,
}

/// A tool's result as the model got it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ToolOutput {
    pub call_id: String,
    /// Tools that were loaded by reference are here as their definitions, one a line.
    pub text: String,
    /// Only Anthropic's wire has a flag for this. On the others it means that the text starts
    /// with `Error: `, which is left out of `text`.
    pub is_error: bool,
    /// Chat carries images in a user message after the results; they count for the last result.
    pub images: usize,
}

impl Received {
    /// When the reply's last bytes were handed to the socket. Absent until then.
    pub fn ended(&self) -> Option<Instant> {
        self.ended.get().copied()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    /// The messages, or on Responses the input items.
    pub fn messages(&self) -> &[Value] {
        list(&self.body[if self.wire == Wire::Responses { "input" } else { "messages" }])
    }

    pub fn system(&self) -> String {
        match (self.wire, self.messages().first()) {
            (Wire::Anthropic, _) => text_of(&self.body["system"]),
            (Wire::Responses, _) => text_of(&self.body["instructions"]),
            (_, Some(first)) if first["role"] == "system" => text_of(&first["content"]),
            _ => String::new(),
        }
    }

    /// The tools that the model sees from the start, so no deferred one.
    pub fn tool_names(&self) -> Vec<&str> {
        let names = self.tools().iter().filter(|tool| !is_deferred(tool)).filter_map(|tool| {
            let name = tool.get("function").unwrap_or(tool)["name"].as_str();
            name.or((tool["type"] == "tool_search").then_some(SEARCH_TOOL))
        });
        names.collect()
    }

    /// What the user's side said since the model last spoke, without tool results.
    pub fn user_text(&self) -> String {
        let said = self.since_the_model().iter().filter(|message| message["role"] == "user");
        let texts = said.map(|message| text_of(&message["content"])).filter(|text| !text.is_empty());
        texts.collect::<Vec<_>>().join("\n")
    }

    /// The results of the calls that the model made last, in order.
    pub fn results(&self) -> Vec<ToolOutput> {
        let mut results: Vec<ToolOutput> = Vec::new();
        for message in self.since_the_model() {
            if self.wire == Wire::Anthropic {
                let blocks = list(&message["content"]).iter().filter(|block| block["type"] == "tool_result");
                results.extend(blocks.map(|block| ToolOutput {
                    call_id: text_of(&block["tool_use_id"]),
                    text: text_of(&block["content"]) + &lines_of(self.referenced(&block["content"])),
                    is_error: block["is_error"] == true,
                    images: images_in(&block["content"]),
                }));
            } else if message["type"] == "function_call_output" {
                results.push(unflagged_output(&message["call_id"], &message["output"]));
            } else if message["type"] == "tool_search_output" {
                results.push(unflagged_output(
                    &message["call_id"],
                    &lines_of(list(&message["tools"]).iter()).into(),
                ));
            } else if message["role"] == "tool" {
                let output = unflagged_output(&message["tool_call_id"], &message["content"]);
                results.push(ToolOutput { images: list(&message["images"]).len(), ..output });
            } else if let (Wire::Chat, Some(last)) = (self.wire, results.last_mut()) {
                last.images += images_in(&message["content"]);
            }
        }
        results
    }

    fn since_the_model(&self) -> &[Value] {
        let messages = self.messages();
        let spoke = |message: &Value| {
            message["role"] == "assistant"
                || message["type"].as_str().is_some_and(|kind| kind.ends_with("_call"))
        };
        &messages[messages.iter().rposition(spoke).map_or(0, |at| at + 1)..]
    }
}

fn unflagged_output(id: &Value, content: &Value) -> ToolOutput {
    let text = text_of(content);
    let error = text.strip_prefix("Error: ");
    ToolOutput {
        call_id: text_of(id),
        is_error: error.is_some(),
        text: error.unwrap_or(&text).to_owned(),
        images: images_in(content),
    }
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Content is a string or a list of parts.
fn text_of(content: &Value) -> String {
    match content.as_str() {
        Some(text) => text.to_owned(),
        None => list(content).iter().filter_map(|part| part["text"].as_str()).collect::<Vec<_>>().join("\n"),
    }
}

fn lines_of<'a>(tools: impl Iterator<Item = &'a Value>) -> String {
    tools.map(|tool| format!("{tool}\n")).collect()
}

fn images_in(content: &Value) -> usize {
    list(content)
        .iter()
        .filter(|part| part["type"].as_str().is_some_and(|kind| kind.contains("image")))
        .count()
}
