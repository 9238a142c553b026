//! A conversation as any wire may send it: borrowed, with nothing in it that a provider refuses.

use std::borrow::Cow;

use belay_protocol::Api;
use belay_protocol::message::{Assistant, Block, Content, Image, Message, ToolCall, ToolSpec};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use crate::concessions::Concessions;
use crate::draft::is_name_character;
use crate::{Config, Prompt, deferral, text_tools};

const NO_IMAGE: &str = "[An image was left out: this model cannot take it.]";
const NO_OUTPUT: &str = "(no output)";
const LONGEST_NAME: usize = 64;

pub struct History<'a> {
    pub system: Cow<'a, str>,
    pub tools: &'a [ToolSpec],
    /// Empty unless the provider defers tools itself.
    pub deferred: &'a [ToolSpec],
    pub turns: Vec<Turn<'a>>,
}

/// No turn is empty.
pub enum Turn<'a> {
    User(Vec<Part<'a>>),
    Model(Vec<Said<'a>>),
    Results(Vec<Outcome<'a>>),
}

/// Text is never blank.
pub enum Part<'a> {
    Text(Cow<'a, str>),
    Image(&'a Image),
}

/// `raw` is there only for the provider that made it.
pub enum Said<'a> {
    Text { text: Cow<'a, str>, raw: Option<&'a Value> },
    Thinking { text: &'a str, raw: &'a Value },
    Call(Call<'a>),
}

pub struct Call<'a> {
    pub id: &'a str,
    pub name: Cow<'a, str>,
    /// Always an object.
    pub input: Cow<'a, RawValue>,
    pub raw: Option<&'a Value>,
}

pub struct Outcome<'a> {
    pub call_id: &'a str,
    pub name: &'a str,
    pub parts: Vec<Part<'a>>,
    pub is_error: bool,
    /// Deferred tools that may go in place of `parts`.
    pub loaded: &'a [ToolSpec],
}

impl<'a> History<'a> {
    pub fn new(prompt: Prompt<'a>, config: &Config, images: bool, concessions: Concessions) -> Self {
        let mut turns = Vec::with_capacity(prompt.messages.len());
        let deferred = deferral::native(prompt, config, concessions);
        let mut last_blocks: &[Block] = &[];
        for (at, message) in prompt.messages.iter().enumerate() {
            let images = images && at >= concessions.images_from;
            turns.push(match message {
                Message::User { content } => Turn::User(parts(content, images)),
                Message::Assistant(assistant) => {
                    last_blocks = &assistant.blocks;
                    Turn::Model(said(
                        &assistant.blocks,
                        at >= concessions.raw_from && is_own(assistant, config),
                    ))
                }
                Message::Results { results } => Turn::Results(
                    (results.iter())
                        .map(|result| {
                            let mut parts = parts(&result.content, images);
                            if parts.is_empty() {
                                parts.push(Part::Text(NO_OUTPUT.into()));
                            }
                            let name = name_of(&result.call_id, last_blocks);
                            let loaded = deferral::loaded_by(result, deferred);
                            Outcome {
                                call_id: &result.call_id,
                                name,
                                parts,
                                is_error: result.is_error,
                                loaded,
                            }
                        })
                        .collect(),
                ),
            });
        }
        turns.retain(|turn| match turn {
            Turn::User(parts) => !parts.is_empty(),
            Turn::Model(said) => said.iter().any(|said| !matches!(said, Said::Thinking { .. })),
            Turn::Results(outcomes) => !outcomes.is_empty(),
        });
        let mut history = Self { system: prompt.system.into(), tools: prompt.tools, deferred, turns };
        if config.text_tools {
            history = text_tools::as_text(history);
        }
        if concessions.alternate {
            history.turns = alternating(history.turns);
        }
        history
    }

    pub fn system(&self) -> Option<&str> {
        Some(&*self.system).filter(|system| !is_blank(system))
    }
}

fn is_blank(text: &str) -> bool {
    text.trim_start().is_empty()
}

/// Anthropic's models can read each other's thinking. Elsewhere it is bound to the model.
fn is_own(Assistant { origin, .. }: &Assistant, config: &Config) -> bool {
    (origin.api == config.api && origin.provider == config.provider)
        && (config.api == Api::Anthropic || origin.model == config.model)
}

fn parts(content: &[Content], images: bool) -> Vec<Part<'_>> {
    let parts = content.iter().filter_map(|content| match content {
        Content::Text { text } => (!is_blank(text)).then(|| Part::Text(text.into())),
        Content::Image(image) if images => Some(Part::Image(image)),
        Content::Image(_) => Some(Part::Text(NO_IMAGE.into())),
    });
    parts.collect()
}

fn said(blocks: &[Block], own: bool) -> Vec<Said<'_>> {
    let said = blocks.iter().filter_map(|block| match block {
        Block::Text { text, raw } => {
            (!is_blank(text)).then(|| Said::Text { text: text.into(), raw: raw.as_ref().filter(|_| own) })
        }
        Block::Thinking { text, raw } => raw.as_ref().filter(|_| own).map(|raw| Said::Thinking { text, raw }),
        Block::Call(ToolCall { id, name, input, raw }) => {
            let raw = raw.as_ref().filter(|_| own);
            Some(Said::Call(Call { id, name: valid_name(name), input: replayable(input)?, raw }))
        }
    });
    said.collect()
}

fn name_of<'a>(id: &str, blocks: &'a [Block]) -> &'a str {
    let name = blocks.iter().find_map(|block| match block {
        Block::Call(call) if call.id == id => Some(call.name.as_str()),
        _ => None,
    });
    name.unwrap_or_default()
}

/// A model can make up a name that its own provider refuses in a history.
fn valid_name(name: &str) -> Cow<'_, str> {
    if name.is_empty() {
        "unnamed".into()
    } else if name.len() <= LONGEST_NAME && name.chars().all(is_name_character) {
        name.into()
    } else {
        name.chars()
            .take(LONGEST_NAME)
            .map(|found| if is_name_character(found) { found } else { '_' })
            .collect()
    }
}

pub fn as_object(input: &str) -> Option<&RawValue> {
    let raw: &RawValue = serde_json::from_str(input).ok()?;
    // Skimming lets half a surrogate pair through, for which a server refuses the whole request.
    let doubtful = input.contains("\\ud") || input.contains("\\uD");
    (raw.get().starts_with('{') && (!doubtful || serde_json::from_str::<Value>(input).is_ok())).then_some(raw)
}

/// Servers parse the input of past calls, so what is no object is wrapped in one.
fn replayable(input: &str) -> Option<Cow<'_, RawValue>> {
    as_object(input)
        .map(Cow::Borrowed)
        .or_else(|| to_raw_value(&json!({"INVALID_JSON": input})).ok().map(Cow::Owned))
}

fn alternating(turns: Vec<Turn>) -> Vec<Turn> {
    let mut alternating = Vec::with_capacity(turns.len());
    for turn in turns {
        match (alternating.last(), &turn) {
            (Some(Turn::User(_) | Turn::Results(_)), Turn::User(_)) => {
                alternating.push(Turn::Model(vec![Said::Text { text: "(listening)".into(), raw: None }]));
            }
            (Some(Turn::Model(_)), Turn::Model(_)) => {
                alternating.push(Turn::User(vec![Part::Text("Go on.".into())]))
            }
            _ => {}
        }
        alternating.push(turn);
    }
    alternating
}

impl Outcome<'_> {
    /// For wires that have no flag for an error.
    pub fn text(&self) -> Cow<'_, str> {
        let text = text_of(&self.parts);
        if self.is_error { format!("Error: {text}").into() } else { text }
    }
}

pub fn text_of<'a>(parts: &'a [Part]) -> Cow<'a, str> {
    joined(parts.iter().filter_map(|part| match part {
        Part::Text(text) => Some(&**text),
        Part::Image(_) => None,
    }))
}

/// The text of a model's turn, without its thinking and calls.
pub fn prose_of<'a>(said: &'a [Said]) -> Cow<'a, str> {
    joined(said.iter().filter_map(|said| match said {
        Said::Text { text, .. } => Some(&**text),
        _ => None,
    }))
}

fn joined<'a>(mut texts: impl Iterator<Item = &'a str>) -> Cow<'a, str> {
    let first = Cow::Borrowed(texts.next().unwrap_or_default());
    texts.fold(first, |all, text| all + "\n" + text)
}

pub fn images_of<'a>(parts: &[Part<'a>]) -> impl Iterator<Item = &'a Image> {
    parts.iter().filter_map(|part| match part {
        Part::Image(image) => Some(*image),
        Part::Text(_) => None,
    })
}

pub fn calls_of<'a>(said: &'a [Said]) -> impl Iterator<Item = &'a Call<'a>> {
    said.iter().filter_map(|said| match said {
        Said::Call(call) => Some(call),
        _ => None,
    })
}

/// Anthropic and OpenAI refuse thinking that led to nothing.
pub fn without_last_thinking<'a>(said: &'a [Said<'a>]) -> &'a [Said<'a>] {
    &said[..said.iter().rposition(|said| !matches!(said, Said::Thinking { .. })).map_or(0, |at| at + 1)]
}
