use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::history::{Part, Said, Turn, without_last_thinking};
use crate::wire::{CacheControl, Request};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    max_tokens: u64,
    stream: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    output_config: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<Tool<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system: Option<[Marked<'a>; 1]>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Tool<'a> {
    name: &'a str,
    description: &'a str,
    input_schema: &'a Value,
    /// Without this a long input arrives all at once, after a long silence.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    eager_input_streaming: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    defer_loading: bool,
}

#[derive(Serialize)]
struct Message<'a> {
    role: &'static str,
    content: Vec<Marked<'a>>,
}

#[derive(Serialize)]
struct Marked<'a> {
    #[serde(flatten)]
    block: Block<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_control: Option<CacheControl>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Block<'a> {
    Text {
        text: &'a str,
    },
    Image {
        source: Source<'a>,
    },
    Thinking {
        thinking: &'a str,
        signature: &'a str,
    },
    RedactedThinking {
        data: &'a str,
    },
    ToolUse {
        id: &'a str,
        name: &'a str,
        input: &'a RawValue,
    },
    ToolReference {
        tool_name: &'a str,
    },
    ToolResult {
        tool_use_id: &'a str,
        content: Vec<Block<'a>>,
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        is_error: bool,
    },
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "base64")]
struct Source<'a> {
    media_type: &'a str,
    data: &'a str,
}

pub fn encode(Request { config, model, history, .. }: &Request) -> serde_json::Result<String> {
    let mut messages: Vec<_> = history.turns.iter().map(message).collect();
    mark_for_cache(&mut messages);
    let tools = history.tools.iter().chain(history.deferred).enumerate().map(|(at, tool)| Tool {
        name: &tool.name,
        description: &tool.description,
        input_schema: &tool.schema,
        eager_input_streaming: config.direct,
        defer_loading: at >= history.tools.len(),
    });
    // The system prompt comes after the tools, so its marker covers both.
    let system =
        |text| [Marked { block: Block::Text { text }, cache_control: Some(CacheControl::Ephemeral) }];
    serde_json::to_string(&Body {
        model: &config.model,
        max_tokens: model.output,
        stream: true,
        thinking: config.thinks().then(|| json!({"type": "adaptive", "display": "summarized"})),
        output_config: config.effort.as_ref().map(|effort| json!({"effort": effort})),
        tools: tools.collect(),
        system: history.system().map(system),
        messages,
    })
}

/// Marks where this request ends and where the one before it ended. The cache looks back only twenty
/// blocks from a marker, and one reply can be longer than that.
fn mark_for_cache(messages: &mut [Message]) {
    let runs = messages.chunk_by_mut(|a, b| a.role == b.role).rev().filter(|run| run[0].role == "user");
    for block in runs.take(2).filter_map(|run| run.last_mut()?.content.last_mut()) {
        block.cache_control = Some(CacheControl::Ephemeral);
    }
}

/// Messages in a row from one side stay apart, so that none ever changes. The server joins them.
fn message<'a>(turn: &'a Turn) -> Message<'a> {
    let unmarked = |block| Marked { block, cache_control: None };
    match turn {
        Turn::User(parts) => {
            Message { role: "user", content: parts.iter().map(part).map(unmarked).collect() }
        }
        Turn::Model(said) => {
            let blocks = without_last_thinking(said).iter().filter_map(block);
            Message { role: "assistant", content: blocks.map(unmarked).collect() }
        }
        Turn::Results(outcomes) => {
            let results = outcomes.iter().map(|outcome| Block::ToolResult {
                tool_use_id: outcome.call_id,
                content: match outcome.loaded {
                    [] => outcome.parts.iter().map(part).collect(),
                    tools => {
                        tools.iter().map(|tool| Block::ToolReference { tool_name: &tool.name }).collect()
                    }
                },
                is_error: outcome.is_error,
            });
            Message { role: "user", content: results.map(unmarked).collect() }
        }
    }
}

fn part<'a>(part: &'a Part) -> Block<'a> {
    match part {
        Part::Text(text) => Block::Text { text },
        Part::Image(image) => {
            Block::Image { source: Source { media_type: &image.media_type, data: &image.base64 } }
        }
    }
}

fn block<'a>(said: &'a Said) -> Option<Block<'a>> {
    Some(match said {
        Said::Text { text, .. } => Block::Text { text },
        Said::Call(call) => Block::ToolUse { id: call.id, name: &call.name, input: &call.input },
        Said::Thinking { text, raw } => match raw["data"].as_str() {
            Some(data) => Block::RedactedThinking { data },
            None => {
                let signature = raw["signature"].as_str().filter(|signature| !signature.is_empty())?;
                Block::Thinking { thinking: text, signature }
            }
        },
    })
}
