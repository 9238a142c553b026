use std::borrow::Cow;

use belay_protocol::message::ToolSpec;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::deferral::SEARCH_TOOL;
use crate::history::{Call, Outcome, Part, Said, Turn, calls_of, images_of, without_last_thinking};
use crate::text_tools::tagged;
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
#[serde(tag = "type", rename_all = "snake_case")]
enum Tool<'a> {
    Function {
        name: &'a str,
        description: &'a str,
        parameters: &'a Value,
        /// Left out, the server would make every optional field required.
        strict: bool,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        defer_loading: bool,
    },
    #[serde(rename = "tool_search")]
    Search { execution: &'static str, description: &'a str, parameters: &'a Value },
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
    ToolSearchCall {
        call_id: &'a str,
        arguments: &'a RawValue,
        #[serde(flatten)]
        raw: Option<&'a Value>,
    },
    ToolSearchOutput {
        call_id: &'a str,
        execution: &'static str,
        status: &'static str,
        tools: Vec<Tool<'a>>,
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
    let defers = !history.deferred.is_empty();
    let mut searches = Vec::new();
    for turn in &history.turns {
        match turn {
            Turn::User(parts) => {
                input.push(Item::Message {
                    role: "user",
                    content: parts.iter().map(content).collect(),
                    raw: None,
                });
            }
            Turn::Model(said) => {
                searches =
                    calls_of(said).filter(|call| defers && is_search(call)).map(|call| call.id).collect();
                input.extend(without_last_thinking(said).iter().map(|said| item(said, defers)));
            }
            Turn::Results(outcomes) => input.extend(outputs(outcomes, &searches)),
        }
    }
    // Deferred tools are not declared: the model would see their descriptions. A search brings them.
    let tools = history.tools.iter().map(|tool| match defers && tool.name == SEARCH_TOOL {
        true => {
            Tool::Search { execution: "client", description: &tool.description, parameters: &tool.schema }
        }
        false => function(tool, false),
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

fn function(ToolSpec { name, description, schema }: &ToolSpec, defer_loading: bool) -> Tool<'_> {
    Tool::Function { name, description, parameters: schema, strict: false, defer_loading }
}

/// The call came as a `tool_search_call`. One from another model is replayed as a function call.
fn is_search(call: &Call) -> bool {
    call.raw.is_some_and(|raw| raw["execution"] == "client")
}

fn content<'a>(part: &'a Part) -> Content<'a> {
    match part {
        Part::Text(text) => Content::InputText { text: Cow::Borrowed(text) },
        Part::Image(image) => Content::InputImage { image_url: DataUrl(image), detail: "auto" },
    }
}

fn item<'a>(said: &'a Said, defers: bool) -> Item<'a> {
    match said {
        Said::Text { text, raw } => Item::Message {
            role: "assistant",
            content: vec![Content::OutputText { text, annotations: [] }],
            raw: *raw,
        },
        Said::Thinking { raw, .. } => Item::Reasoning { raw },
        Said::Call(call) if defers && is_search(call) => {
            Item::ToolSearchCall { call_id: call.id, arguments: &call.input, raw: call.raw }
        }
        Said::Call(call) => Item::FunctionCall {
            call_id: call.id,
            name: &call.name,
            arguments: call.input.get(),
            raw: call.raw.filter(|raw| defers || !is_search(call) && raw["namespace"].is_null()),
        },
    }
}

/// A search's output holds nothing but tools, so a result that is text follows in a message.
fn outputs<'a>(outcomes: &'a [Outcome], searches: &[&str]) -> Vec<Item<'a>> {
    let (mut items, mut texts) = (Vec::new(), Vec::new());
    for outcome in outcomes {
        if !searches.contains(&outcome.call_id) {
            items.push(output(outcome));
            continue;
        }
        let tools = outcome.loaded.iter().map(|tool| function(tool, true)).collect();
        items.push(Item::ToolSearchOutput {
            call_id: outcome.call_id,
            execution: "client",
            status: "completed",
            tools,
        });
        if outcome.loaded.is_empty() {
            texts.push(Content::InputText { text: tagged(outcome).into() });
        }
    }
    items.extend((!texts.is_empty()).then_some(Item::Message { role: "user", content: texts, raw: None }));
    items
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
