//! The next request exactly, and what each part of it is there for.

use belay_protocol::message::{Block, Content, Message, ToolSpec};
use belay_protocol::{Cause, ContextPart, ContextView, Error, ErrorCode};
use belay_providers::Client;
use belay_text::{estimate_tokens, shorten};

use crate::history::History;
use crate::{Session, prompt};

impl Session {
    pub fn inspect(&self, client: &Client) -> Result<ContextView, Error> {
        let store = &self.shared.store;
        let unsent = || Error::new(ErrorCode::NotFound, "Nothing has been sent yet. Send a message first.");
        let opening = store.opening(self.id)?.ok_or_else(unsent)?;
        let mut history = History::new(self.id);
        history.move_to(store, store.conversation(self.id)?.head)?;
        if self.is_at_work() && !self.shared.feed.live(self.id).1.is_empty() {
            // Calls that are still running have no results yet.
            history.drop_unfinished_round();
        }

        let (conduct, instructions) =
            opening.system.split_at(opening.instructions_at.min(opening.system.len()));
        let mut parts = vec![
            part(Cause::Prompt, "System prompt", conduct),
            part(Cause::Instructions, "Instruction files", instructions),
        ];
        let definition = |ToolSpec { name, description, schema }: &ToolSpec| {
            part(Cause::Tools, name, &format!("{description}\n{schema}"))
        };
        parts.extend(opening.tools.iter().map(definition));
        let mut calls = Vec::new();
        for message in &history.messages {
            match message {
                Message::User { content } => {
                    parts.push(part(Cause::User, &text_of(content), &text_of(content)))
                }
                Message::Assistant(assistant) => {
                    calls.clear();
                    for block in &assistant.blocks {
                        parts.push(match block {
                            Block::Text { text, .. } | Block::Thinking { text, .. } => {
                                part(Cause::Model, text, text)
                            }
                            Block::Call(call) => {
                                calls.push(format!("{} {}", call.name, call.input));
                                part(Cause::Model, &call.name, &call.input)
                            }
                        });
                    }
                }
                Message::Results { results } => {
                    parts.extend(
                        calls
                            .iter()
                            .zip(results)
                            .map(|(call, result)| part(Cause::Result, call, &text_of(&result.content))),
                    );
                }
            }
        }
        parts.retain(|part| !part.text.is_empty());
        let request = client.request_body(prompt::request(&opening, &history.messages, &self.cache_key()))?;
        Ok(ContextView { parts, request })
    }
}

fn part(cause: Cause, label: &str, text: &str) -> ContextPart {
    let label = shorten(label.trim().lines().next().unwrap_or_default(), 80);
    ContextPart { cause, label, tokens: estimate_tokens(text) as u32, text: text.to_owned() }
}

fn text_of(content: &[Content]) -> String {
    content.iter().map(|content| content.text().unwrap_or("[image]")).collect::<Vec<_>>().join("\n")
}
