use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;

use crate::history::{Outcome, Part, Said, Turn, images_of, without_last_thinking};
use crate::wire::{DataUrl, Request};

const LONGEST_CACHE_KEY: usize = 64;

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reasoning: Option<Reasoning<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    include: Option<[&'static str; 1]>,
    #[serde(skip_serializing_if = "String::is_empty")]
    prompt_cache_key: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    instructions: Option<&'a str>,
    input: Vec<Item<'a>>,
}

#[derive(Serialize)]
struct Reasoning<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    effort: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "function")]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    parameters: &'a Value,
    /// Left out, the server would make every optional field required.
    strict: bool,
}

/// `raw` has the fields of the item as it was received, less those that are named here.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Item<'a> {
    Message {
        role: &'static str,
        content: Vec<Content<'a>>,
        #[serde(flatten)]
        raw: Option<&'a Value>,
    },
    Reasoning {
        #[serde(flatten)]
        raw: &'a Value,
    },
    FunctionCall {
        call_id: &'a str,
        name: &'a str,
        arguments: &'a str,
        #[serde(flatten)]
        raw: Option<&'a Value>,
    },
    FunctionCallOutput {
        call_id: &'a str,
        output: Output<'a>,
    },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Output<'a> {
    Text(Cow<'a, str>),
    Parts(Vec<Content<'a>>),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Content<'a> {
    InputText { text: Cow<'a, str> },
    InputImage { image_url: DataUrl<'a>, detail: &'static str },
    OutputText { text: &'a str, annotations: [(); 0] },
}

pub fn encode(
    Request { config, history, cache_key, concessions, .. }: &Request,
) -> serde_json::Result<String> {
    let mut input = Vec::with_capacity(history.turns.len() * 2);
    for turn in &history.turns {
        match turn {
            Turn::User(parts) => {
                input.push(Item::Message {
                    role: "user",
                    content: parts.iter().map(content).collect(),
                    raw: None,
                });
            }
            Turn::Model(said) => input.extend(without_last_thinking(said).iter().map(item)),
            Turn::Results(outcomes) => input.extend(outcomes.iter().map(output)),
        }
    }
    let tools = history.tools.iter().map(|tool| Tool {
        name: &tool.name,
        description: &tool.description,
        parameters: &tool.schema,
        strict: false,
    });
    let effort = config.effort.as_deref();
    let summary = (config.thinks() && !concessions.no_summary).then_some("auto");
    serde_json::to_string(&Body {
        model: &config.model,
        stream: true,
        store: false,
        max_output_tokens: config.model_settings.output_tokens,
        reasoning: effort.or(summary).map(|_| Reasoning { effort, summary }),
        include: config.thinks().then_some(["reasoning.encrypted_content"]),
        prompt_cache_key: cache_key.chars().take(LONGEST_CACHE_KEY).collect(),
        tools: tools.collect(),
        instructions: history.system(),
        input,
    })
}

fn content<'a>(part: &'a Part) -> Content<'a> {
    match part {
        Part::Text(text) => Content::InputText { text: Cow::Borrowed(text) },
        Part::Image(image) => Content::InputImage { image_url: DataUrl(image), detail: "auto" },
    }
}

fn item<'a>(said: &'a Said) -> Item<'a> {
    match said {
        Said::Text { text, raw } => Item::Message {
            role: "assistant",
            content: vec![Content::OutputText { text, annotations: [] }],
            raw: *raw,
        },
        Said::Thinking { raw, .. } => Item::Reasoning { raw },
        Said::Call(call) => Item::FunctionCall {
            call_id: call.id,
            name: &call.name,
            arguments: call.input.get(),
            raw: call.raw,
        },
    }
}

fn output<'a>(outcome: &'a Outcome) -> Item<'a> {
    let text = outcome.text();
    let output = if images_of(&outcome.parts).next().is_none() {
        Output::Text(text)
    } else {
        let images = outcome.parts.iter().filter(|part| matches!(part, Part::Image(_))).map(content);
        Output::Parts(
            (!text.is_empty()).then_some(Content::InputText { text }).into_iter().chain(images).collect(),
        )
    };
    Item::FunctionCallOutput { call_id: outcome.call_id, output }
}
