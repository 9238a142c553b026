use std::collections::HashMap;

use serde_json::{Value, json};

use crate::Stop;
use crate::draft::Draft;
use crate::failure::Failure;
use crate::wire::{Decoder, count, json_text, text};

#[derive(Default)]
pub struct Stream {
    /// By the wire's index, which also counts blocks of kinds that we pass over.
    open: HashMap<u64, Open>,
    /// The part of the prompt that was neither read from the cache nor written to it.
    uncached: u64,
    stop: Option<Stop>,
}

struct Open {
    index: usize,
    signature: String,
    /// Some gateways give a call's whole input at its start.
    first_input: String,
}

impl Decoder for Stream {
    fn event(&mut self, event: &Value, draft: &mut Draft) -> Result<Option<Stop>, Failure> {
        let at = count(&event["index"]);
        match text(&event["type"]) {
            "message_start" => self.count_tokens(&event["message"]["usage"], draft),
            "content_block_start" => {
                self.open.extend(open(&event["content_block"], draft).map(|open| (at, open)))
            }
            "content_block_delta" => {
                let Some(open) = self.open.get_mut(&at) else { return Ok(None) };
                let delta = &event["delta"];
                match text(&delta["type"]) {
                    "text_delta" => draft.push(open.index, text(&delta["text"])),
                    "thinking_delta" => draft.push(open.index, text(&delta["thinking"])),
                    "input_json_delta" => draft.push(open.index, text(&delta["partial_json"])),
                    "signature_delta" => open.signature.push_str(text(&delta["signature"])),
                    _ => {}
                }
            }
            "content_block_stop" => {
                let Some(Open { index, signature, first_input }) = self.open.remove(&at) else {
                    return Ok(None);
                };
                if !signature.is_empty() {
                    *draft.raw(index) = Some(json!({"signature": signature}));
                }
                if draft.content(index).is_empty() && first_input != "{}" {
                    draft.push(index, &first_input);
                }
                draft.close(index);
            }
            "message_delta" => {
                self.count_tokens(&event["usage"], draft);
                self.stop = stop(&event["delta"])?.or(self.stop.take());
            }
            "message_stop" => return Ok(Some(self.stop.take().unwrap_or(Stop::EndTurn))),
            _ => {}
        }
        Ok(None)
    }
}

impl Stream {
    /// Counts are totals so far, and one that is absent keeps its value.
    fn count_tokens(&mut self, counts: &Value, draft: &mut Draft) {
        let usage = &mut draft.usage;
        for (name, total) in [
            ("input_tokens", &mut self.uncached),
            ("cache_read_input_tokens", &mut usage.cached),
            ("cache_creation_input_tokens", &mut usage.cache_written),
            ("output_tokens", &mut usage.output),
        ] {
            *total = counts[name].as_u64().unwrap_or(*total);
        }
        usage.input = self.uncached.saturating_add(usage.cached).saturating_add(usage.cache_written);
    }
}

fn open(block: &Value, draft: &mut Draft) -> Option<Open> {
    let (index, first_text) = match text(&block["type"]) {
        "text" => (draft.open_text(), text(&block["text"])),
        "thinking" => (draft.open_thinking(), text(&block["thinking"])),
        "tool_use" => (draft.open_call(text(&block["id"]), text(&block["name"])), ""),
        "redacted_thinking" => {
            let index = draft.open_thinking();
            *draft.raw(index) = Some(json!({"data": block["data"]}));
            return None;
        }
        _ => return None,
    };
    draft.push(index, first_text);
    Some(Open {
        index,
        signature: text(&block["signature"]).to_owned(),
        first_input: json_text(&block["input"]),
    })
}

fn stop(delta: &Value) -> Result<Option<Stop>, Failure> {
    Ok(Some(match text(&delta["stop_reason"]) {
        "" => return Ok(None),
        "max_tokens" => Stop::MaxTokens,
        "model_context_window_exceeded" => Stop::ContextFull,
        "pause_turn" => Stop::Pause,
        "refusal" => {
            let details = &delta["stop_details"];
            Stop::Refusal(details["explanation"].as_str().map_or_else(|| json_text(details), str::to_owned))
        }
        "schema_enforcement_failed" => return Err(Failure::broken("a tool call did not fit its schema")),
        _ => Stop::EndTurn,
    }))
}
