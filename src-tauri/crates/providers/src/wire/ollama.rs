//! Ollama's own chat endpoint. Its copy of Chat cannot set the context, and drops old messages
//! without a word when they do not fit.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::draft::Draft;
use crate::failure::Failure;
use crate::history::{Part, Said, Turn, calls_of, images_of, prose_of, text_of};
use crate::wire::{Decoder, Request, chat, count, json_text, list, text};
use crate::{Stop, Usage};

#[derive(Serialize)]
struct Body<'a> {
    model: &'a str,
    stream: bool,
    truncate: bool,
    shift: bool,
    options: Options,
    #[serde(skip_serializing_if = "Option::is_none")]
    think: Option<Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<chat::Tool<'a>>,
    messages: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Options {
    num_ctx: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    num_predict: Option<u64>,
}

#[derive(Serialize, Default)]
struct Message<'a> {
    role: &'static str,
    content: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    thinking: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    images: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tool_calls: Vec<Call<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_call_id: Option<&'a str>,
}

#[derive(Serialize)]
struct Call<'a> {
    id: &'a str,
    function: Function<'a>,
}

#[derive(Serialize)]
struct Function<'a> {
    name: &'a str,
    arguments: &'a RawValue,
}

pub fn encode(Request { config, model, history, .. }: &Request) -> serde_json::Result<String> {
    let mut messages = Vec::with_capacity(history.turns.len() + 1);
    messages.extend(history.system().map(|system| message("system", system.into(), &[])));
    for turn in &history.turns {
        match turn {
            Turn::User(parts) => messages.push(message("user", text_of(parts), parts)),
            Turn::Model(said) => messages.push(assistant(said)),
            Turn::Results(outcomes) => messages.extend(outcomes.iter().map(|outcome| Message {
                tool_name: Some(outcome.name),
                tool_call_id: Some(outcome.call_id),
                ..message("tool", outcome.text(), &outcome.parts)
            })),
        }
    }
    serde_json::to_string(&Body {
        model: &config.model,
        stream: true,
        truncate: false,
        shift: false,
        options: Options { num_ctx: model.context, num_predict: config.model_settings.output_tokens },
        think: config
            .effort
            .as_ref()
            .map(|effort| if effort == "none" { json!(false) } else { json!(effort) }),
        tools: chat::tools(history.tools),
        messages,
    })
}

fn message<'a>(role: &'static str, content: Cow<'a, str>, parts: &[Part<'a>]) -> Message<'a> {
    Message {
        role,
        content,
        images: images_of(parts).map(|image| &*image.base64).collect(),
        ..Message::default()
    }
}

fn assistant<'a>(said: &'a [Said]) -> Message<'a> {
    let calls = calls_of(said)
        .map(|call| Call { id: call.id, function: Function { name: &call.name, arguments: &call.input } });
    Message {
        thinking: said.iter().find_map(|said| match said {
            Said::Thinking { text, .. } => Some(*text),
            _ => None,
        }),
        tool_calls: calls.collect(),
        ..message("assistant", prose_of(said), &[])
    }
}

pub struct Stream;

impl Decoder for Stream {
    fn event(&mut self, line: &Value, draft: &mut Draft) -> Result<Option<Stop>, Failure> {
        let message = &line["message"];
        if !text(&message["thinking"]).is_empty() {
            let index = draft.thinking();
            draft.push(index, text(&message["thinking"]));
            // There is no signature, but only thinking that has a raw part is replayed.
            draft.raw(index).get_or_insert_with(|| json!({}));
        }
        draft.say(text(&message["content"]));
        for call in list(&message["tool_calls"]) {
            let index = draft.open_call(text(&call["id"]), text(&call["function"]["name"]));
            draft.push(index, &json_text(&call["function"]["arguments"]));
            draft.close(index);
        }
        if line["done"] != true {
            return Ok(None);
        }
        draft.usage = Usage {
            input: count(&line["prompt_eval_count"]),
            output: count(&line["eval_count"]),
            ..Usage::default()
        };
        Ok(Some(if line["done_reason"] == "length" { Stop::MaxTokens } else { Stop::EndTurn }))
    }
}
