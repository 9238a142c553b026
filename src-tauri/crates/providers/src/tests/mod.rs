//! Every test goes through a real socket to the scripted server.

mod deferral;
mod dialects;
mod faults;
mod fuzz;
mod llama;
mod replies;
mod requests;
mod setup;
mod tags;

use std::collections::BTreeMap;
use std::time::Duration;

use belay_protocol::Api;
use belay_protocol::message::{Block, Content, Image, Message, ToolCall, ToolResult, ToolSpec};
use belay_scripted::ScriptedModel;
use serde_json::{Value, json};

use crate::*;

const APIS: [Api; 4] = [Api::Anthropic, Api::Responses, Api::Chat, Api::Ollama];
/// The wires on which a call's input arrives in pieces.
const STREAMING_APIS: [Api; 3] = [Api::Anthropic, Api::Responses, Api::Chat];
const KEY: &str = "dummy-key-0123456789";
const PICTURE: &str = "iVBORw0KGgo=";

fn environment(variables: &[(&str, &str)]) -> Environment {
    variables.iter().map(|(name, value)| (name.into(), value.into())).collect()
}

/// The key is always in a variable or a command, so that no test opens the machine's keychain.
fn config(provider: &str, base_url: &str, model: &str, settings: Value) -> Config {
    let mut settings: ProviderSettings = serde_json::from_value(settings).unwrap();
    settings.key_variable = Some(if settings.token_command.is_some() { "UNSET" } else { "TEST_KEY" }.into());
    let providers = Providers {
        settings: &BTreeMap::from([(provider.to_owned(), settings)]),
        environment: &environment(&[("TEST_KEY", KEY)]),
    };
    let mut config =
        providers.resolve(provider, Overrides { base_url: Some(base_url), model: Some(model) }).unwrap();
    config.retries = Retries { most: 2, first_delay: Duration::from_millis(1), wait_while_offline: false };
    config
}

fn provider_of(api: Api) -> &'static str {
    match api {
        Api::Anthropic => "anthropic",
        Api::Responses => "openai",
        Api::Chat => "custom",
        Api::Ollama => "ollama",
    }
}

/// A conversation with a scripted model.
struct Talk {
    server: ScriptedModel,
    client: Client,
    tools: Vec<ToolSpec>,
    deferred: Vec<ToolSpec>,
    messages: Vec<Message>,
    events: Vec<StreamEvent>,
}

impl Talk {
    async fn new(api: Api, replies: impl IntoIterator<Item = belay_scripted::Reply>) -> Self {
        Self::with(provider_of(api), "model", json!({}), replies).await
    }

    async fn with(
        provider: &str,
        model: &str,
        settings: Value,
        replies: impl IntoIterator<Item = belay_scripted::Reply>,
    ) -> Self {
        let server = ScriptedModel::start(replies).await;
        let client =
            Client::new(config(provider, &format!("{}/v1", server.base_url()), model, settings)).unwrap();
        Self {
            server,
            client,
            tools: tools().into(),
            deferred: Vec::new(),
            messages: vec![user("go")],
            events: Vec::new(),
        }
    }

    /// Adds the reply to the history as a store would: through JSON.
    async fn ask(&mut self) -> Result<Reply, ProviderError> {
        self.events.clear();
        let prompt = Prompt { deferred: &self.deferred, ..prompt(&self.tools, &self.messages) };
        let reply = self.client.stream(prompt, &mut |event| self.events.push(event)).await?;
        check_events(&self.events, &reply);
        let stored = serde_json::to_string(&Message::Assistant(reply.message.clone())).unwrap();
        self.messages.push(serde_json::from_str(&stored).unwrap());
        Ok(reply)
    }

    /// Answers the calls of the last reply, or says more if it had none.
    async fn go_on(&mut self) -> Result<Reply, ProviderError> {
        let Some(Message::Assistant(last)) = self.messages.last() else { panic!("the model has not spoken") };
        let results: Vec<_> =
            calls(&last.blocks).into_iter().map(|call| result(&call.id, vec![text("done")])).collect();
        self.messages.push(if results.is_empty() { user("more") } else { Message::Results { results } });
        self.ask().await
    }

    fn last_body(&self) -> Value {
        self.server.requests().last().unwrap().body.clone()
    }
}

fn tools() -> [ToolSpec; 1] {
    [ToolSpec { name: "Read".into(), description: "Reads.".into(), schema: json!({"type": "object"}) }]
}

fn prompt<'a>(tools: &'a [ToolSpec], messages: &'a [Message]) -> Prompt<'a> {
    Prompt { system: "Be brief.", tools, deferred: &[], messages, cache_key: "talk" }
}

fn text(text: &str) -> Content {
    Content::Text { text: text.into() }
}

fn image() -> Content {
    Content::Image(Image { media_type: "image/png".into(), base64: PICTURE.into() })
}

fn user(said: &str) -> Message {
    Message::User { content: vec![text(said)] }
}

fn result(call_id: &str, content: Vec<Content>) -> ToolResult {
    ToolResult { call_id: call_id.into(), content, is_error: false, definitions: Vec::new() }
}

fn calls(blocks: &[Block]) -> Vec<&ToolCall> {
    blocks.iter().filter_map(|block| if let Block::Call(call) = block { Some(call) } else { None }).collect()
}

fn line(block: &Block) -> String {
    match block {
        Block::Text { text, .. } => format!("say {text}"),
        Block::Thinking { text, .. } => format!("think {text}"),
        Block::Call(call) => format!("{} {}", call.name, call.input),
    }
}

fn outline(reply: &Reply) -> Vec<String> {
    reply.message.blocks.iter().map(line).collect()
}

/// The events since the last retry add up to the reply.
fn check_events(events: &[StreamEvent], reply: &Reply) {
    let attempt = events.rsplit(|event| matches!(event, StreamEvent::Retrying { .. })).next().unwrap();
    let mut streamed = BTreeMap::<usize, String>::new();
    let mut completed = Vec::new();
    for event in attempt {
        match event {
            StreamEvent::Text { index, delta } | StreamEvent::Thinking { index, delta } => {
                streamed.entry(*index).or_default().push_str(delta);
            }
            StreamEvent::CallComplete { index, call } => {
                completed.push((*index, &call.id, &call.name, &call.input))
            }
            _ => {}
        }
    }
    let mut kept = Vec::new();
    for (index, block) in reply.message.blocks.iter().enumerate() {
        match block {
            Block::Call(call) => kept.push((index, &call.id, &call.name, &call.input)),
            Block::Text { text, .. } | Block::Thinking { text, .. } if !text.is_empty() => {
                assert_eq!(streamed.get(&index), Some(text));
            }
            _ => {}
        }
    }
    if !matches!(reply.stop, Stop::Refusal(_)) {
        assert_eq!(completed, kept);
    }
}
