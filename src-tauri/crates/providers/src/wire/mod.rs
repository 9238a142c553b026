//! The four wires. Each writes a request from borrowed data, and reads a stream into a `Draft`.
//! Fields, events and values that a wire does not know are passed over.

mod anthropic;
mod chat;
mod ollama;
mod responses;

use belay_protocol::Api;
use belay_protocol::message::Image;
use reqwest::Url;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::concessions::Concessions;
use crate::draft::Draft;
use crate::failure::Failure;
use crate::history::History;
use crate::{Config, ModelInfo, Stop};

const FILTERED: &str = "The provider's content filter stopped the reply.";

pub struct Request<'a> {
    pub config: &'a Config,
    pub model: ModelInfo,
    pub history: History<'a>,
    pub cache_key: &'a str,
    pub concessions: Concessions,
}

pub trait Decoder: Send {
    /// Gives the reason for stopping when this is the final event.
    fn event(&mut self, event: &Value, draft: &mut Draft) -> Result<Option<Stop>, Failure>;

    fn decode(&mut self, data: &str, draft: &mut Draft) -> Result<Option<Stop>, Failure> {
        self.event(&parse(data)?, draft)
    }

    /// The reason for stopping, if the stream may end here without its final event.
    fn stop_at_end(&mut self, _draft: &mut Draft) -> Option<Stop> {
        None
    }
}

pub fn url(config: &Config) -> Url {
    match config.api {
        Api::Anthropic => config.root_url("/v1/messages"),
        Api::Responses => config.url("/responses"),
        Api::Chat => config.url("/chat/completions"),
        Api::Ollama => config.root_url("/api/chat"),
    }
}

pub fn encode(request: &Request) -> serde_json::Result<String> {
    match request.config.api {
        Api::Anthropic => anthropic::encode(request),
        Api::Responses => responses::encode(request),
        Api::Chat => chat::encode(request),
        Api::Ollama => ollama::encode(request),
    }
}

pub fn decoder(config: &Config, model: ModelInfo) -> Box<dyn Decoder> {
    match config.api {
        Api::Anthropic => Box::new(anthropic::Stream::default()),
        Api::Responses => {
            Box::new(responses::Stream::new(model.context, config.model_settings.output_tokens))
        }
        Api::Chat => Box::new(chat::Stream::default()),
        Api::Ollama => Box::new(ollama::Stream),
    }
}

/// On every wire, any event may be an error.
fn parse(data: &str) -> Result<Value, Failure> {
    let event: Value = serde_json::from_str(data)
        .map_err(|error| Failure::Broken(format!("it holds broken JSON ({error})")))?;
    if !event["error"].is_null() || event["type"] == "error" || event["object"] == "error" {
        return Err(Failure::in_stream(&event));
    }
    Ok(event)
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

/// A call's input, which servers give as JSON or as a string that holds JSON.
pub fn json_text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        value => value.to_string(),
    }
}

/// Written straight into the body, without a copy of the image.
struct DataUrl<'a>(&'a Image);

impl Serialize for DataUrl<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("data:{};base64,{}", self.0.media_type, self.0.base64))
    }
}

#[derive(Serialize, Clone, Copy)]
#[serde(tag = "type", rename_all = "snake_case")]
enum CacheControl {
    Ephemeral,
}
