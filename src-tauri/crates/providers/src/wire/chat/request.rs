use std::borrow::Cow;
use std::sync::LazyLock;

use belay_protocol::message::{Image, ToolSpec};
use serde::Serialize;
use serde_json::{Value, json};

use crate::catalog::Server;
use crate::history::{Outcome, Part, Said, Turn, calls_of, images_of, prose_of, text_of};
use crate::wire::{CacheControl, DataUrl, Request};

/// Gemini wants a signature on a turn's first call, and takes this for one that it did not make.
static FOREIGN_TO_GEMINI: LazyLock<Value> =
    LazyLock::new(|| json!({"google": {"thought_signature": "skip_thought_signature_validator"}}));

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    stream_options: Value,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_completion_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning_effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    enable_thinking: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
pub struct Tool<'a> {
    function: Definition<'a>,
}

#[derive(Serialize)]
struct Definition<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
}

#[derive(Serialize)]
#[serde(tag = "role", rename_all = "snake_case")]
enum Message<'a> {
    System {
        content: &'a str,
    },
    User {
        content: Content<'a>,
    },
    Assistant {
        content: Option<Cow<'a, str>>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_content: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        reasoning_details: Option<&'a Value>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        tool_calls: Vec<Call<'a>>,
    },
    Tool {
        tool_call_id: &'a str,
        content: Cow<'a, str>,
    },
}

/// A plain string wherever that will do: not every server takes parts.
#[derive(Serialize)]
#[serde(untagged)]
enum Content<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<ContentPart<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum ContentPart<'a> {
    Text { text: Cow<'a, str> },
    ImageUrl { image_url: ImageUrl<'a> },
}

#[derive(Serialize)]
struct ImageUrl<'a> {
    url: DataUrl<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extra_content: Option<&'a Value>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a str,
}

pub fn encode(Request { config, history, .. }: &Request) -> serde_json::Result<String> {
    let mut messages = Vec::with_capacity(history.turns.len() + 1);
    messages.extend(history.system().map(|content| Message::System { content }));
    for turn in &history.turns {
        match turn {
            Turn::User(parts) => messages.push(user(parts)),
            Turn::Model(said) => messages.push(assistant(said, config.server)),
            Turn::Results(outcomes) => messages.extend(results(outcomes)),
        }
    }
    // OpenAI's models take only the newer name, and many other servers only the older one.
    let openai = config.provider == "openai" || config.model.starts_with("gpt-");
    let limit = config.model_settings.output_tokens;
    let (effort, qwen) = (config.effort.as_deref(), config.server == Server::Qwen);
    // Claude caches only when asked.
    let routed_claude = config.server == Server::Openrouter && config.model.starts_with("anthropic/");
    serde_json::to_string(&Body {
        model: &config.model,
        stream: true,
        stream_options: json!({"include_usage": true}),
        max_tokens: limit.filter(|_| !openai),
        max_completion_tokens: limit.filter(|_| openai),
        reasoning_effort: effort.filter(|_| !qwen),
        enable_thinking: effort.filter(|_| qwen).map(|effort| effort != "none"),
        cache_control: routed_claude.then_some(CacheControl::Ephemeral),
        tools: tools(history.tools),
        messages,
    })
}

pub fn tools(tools: &[ToolSpec]) -> Vec<Tool<'_>> {
    let definitions = tools.iter().map(|tool| Definition {
        name: &tool.name,
        description: &tool.description,
        parameters: &tool.schema,
    });
    definitions.map(|function| Tool { function }).collect()
}

fn image(image: &Image) -> ContentPart<'_> {
    ContentPart::ImageUrl { image_url: ImageUrl { url: DataUrl(image) } }
}

fn user<'a>(parts: &'a [Part]) -> Message<'a> {
    if images_of(parts).next().is_none() {
        return Message::User { content: Content::Text(text_of(parts)) };
    }
    let parts = parts.iter().map(|part| match part {
        Part::Text(text) => ContentPart::Text { text: Cow::Borrowed(text) },
        Part::Image(picture) => image(picture),
    });
    Message::User { content: Content::Parts(parts.collect()) }
}

fn assistant<'a>(said: &'a [Said], server: Server) -> Message<'a> {
    let thinking = said.iter().find_map(|said| match said {
        Said::Thinking { text, raw } => Some((*text, *raw)),
        _ => None,
    });
    // Thinking goes back in the field that it came in.
    let thinking_in = |field: &str| thinking.filter(|(_, raw)| raw["field"] == field).map(|(text, _)| text);
    let always_wanted = matches!(server, Server::Deepseek | Server::Kimi);
    let calls = calls_of(said).enumerate().map(|(at, call)| Call {
        id: call.id,
        function: Function { name: &call.name, arguments: call.input.get() },
        extra_content: call
            .raw
            .or_else(|| (server == Server::Gemini && at == 0).then(|| &*FOREIGN_TO_GEMINI)),
    });
    Message::Assistant {
        content: Some(prose_of(said)).filter(|prose| !prose.is_empty()),
        reasoning_content: thinking_in("reasoning_content").or(always_wanted.then_some("")),
        reasoning: thinking_in("reasoning"),
        reasoning_details: thinking.and_then(|(_, raw)| raw.get("details")),
        tool_calls: calls.collect(),
    }
}

/// A tool message holds text only, so images follow in a user message.
fn results<'a>(outcomes: &'a [Outcome]) -> Vec<Message<'a>> {
    let mut messages = Vec::with_capacity(outcomes.len());
    let mut pictures = Vec::new();
    for outcome in outcomes {
        let text = Some(outcome.text()).filter(|text| !text.is_empty());
        let content = text.unwrap_or("The image follows.".into());
        messages.push(Message::Tool { tool_call_id: outcome.call_id, content });
        for picture in images_of(&outcome.parts) {
            let text = format!("Image from the result of call {}:", outcome.call_id).into();
            pictures.extend([ContentPart::Text { text }, image(picture)]);
        }
    }
    if !pictures.is_empty() {
        messages.push(Message::User { content: Content::Parts(pictures) });
    }
    messages
}
