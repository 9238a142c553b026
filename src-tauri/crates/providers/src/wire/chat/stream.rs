use serde_json::{Value, json};

use crate::draft::Draft;
use crate::failure::Failure;
use crate::history::as_object;
use crate::json_end::JsonEnd;
use crate::wire::{Decoder, FILTERED, count, json_text, list, parse, text};
use crate::{Stop, Usage};

#[derive(Default)]
pub struct Stream {
    calls: Vec<Call>,
    stop: Option<Stop>,
    refusal: Option<String>,
}

struct Call {
    index: usize,
    wire_index: Option<u64>,
    wire_id: String,
    json: JsonEnd,
    whole: bool,
}

impl Decoder for Stream {
    fn decode(&mut self, data: &str, draft: &mut Draft) -> Result<Option<Stop>, Failure> {
        if data.trim() == "[DONE]" {
            return Ok(Some(self.stop_at_end(draft).unwrap_or(Stop::EndTurn)));
        }
        self.event(&parse(data)?, draft)
    }

    fn event(&mut self, chunk: &Value, draft: &mut Draft) -> Result<Option<Stop>, Failure> {
        let choice = &chunk["choices"][0];
        let delta = &choice["delta"];
        if !choice["error"].is_null() {
            return Err(Failure::in_stream(choice));
        }
        think(delta, draft);
        draft.say(text(&delta["content"]));
        list(&delta["content"]).iter().for_each(|part| draft.say(text(&part["text"])));
        if !text(&delta["refusal"]).is_empty() {
            self.refusal.get_or_insert_default().push_str(text(&delta["refusal"]));
        }
        list(&delta["tool_calls"]).iter().for_each(|call| self.call(call, draft));
        // Kimi puts its counts into the choice.
        if let Some(counts) =
            [&chunk["usage"], &choice["usage"]].into_iter().find(|counts| counts.is_object())
        {
            draft.usage = usage(counts);
        }
        self.stop = match text(&choice["finish_reason"]) {
            "" => self.stop.take(),
            "length" => Some(Stop::MaxTokens),
            "content_filter" => Some(Stop::Refusal(FILTERED.into())),
            reason @ ("error" | "abort" | "insufficient_system_resource") => {
                return Err(Failure::Broken(format!("the server gave up with `{reason}`")));
            }
            _ => Some(Stop::EndTurn),
        };
        Ok(None)
    }

    /// Not every server sends `[DONE]` after the reason for stopping.
    fn stop_at_end(&mut self, draft: &mut Draft) -> Option<Stop> {
        let stop = self.stop.take()?;
        if stop == Stop::EndTurn {
            draft.close_all();
        }
        Some(self.refusal.take().map_or(stop, Stop::Refusal))
    }
}

impl Stream {
    fn call(&mut self, delta: &Value, draft: &mut Draft) {
        let (wire_index, id, name) =
            (delta["index"].as_u64(), text(&delta["id"]), text(&delta["function"]["name"]));
        let input = json_text(&delta["function"]["arguments"]);
        // Servers leave out the index, give every call index 0, and repeat or blank the id and name.
        let latest =
            self.calls.iter().rposition(|call| wire_index.is_none() || call.wire_index == wire_index);
        let continued = latest.filter(|&at| {
            let call = &self.calls[at];
            let another_id = !id.is_empty() && id != call.wire_id;
            let another_input = call.whole && id.is_empty() && !input.is_empty();
            name.is_empty() || !(another_id || another_input)
        });
        let at = continued.unwrap_or_else(|| {
            let index = draft.open_call(id, name);
            self.calls.push(Call {
                index,
                wire_index,
                wire_id: id.to_owned(),
                json: JsonEnd::default(),
                whole: false,
            });
            self.calls.len() - 1
        });
        let call = &mut self.calls[at];
        if let Some(extra) = delta.get("extra_content").filter(|extra| !extra.is_null()) {
            *draft.raw(call.index) = Some(extra.clone());
        }
        if call.whole {
            return;
        }
        // This wire has no event for the end of a call, so it ends where its object does.
        let end = input.char_indices().find(|&(_, character)| call.json.closes(character));
        let (head, tail) = input.split_at(end.map_or(input.len(), |(at, _)| at + 1));
        draft.push(call.index, head);
        call.whole = end.is_some() && as_object(draft.content(call.index)).is_some();
        if call.whole {
            draft.close(call.index);
        } else {
            draft.push(call.index, tail);
        }
    }
}

fn think(delta: &Value, draft: &mut Draft) {
    // Some servers send the same text under both names.
    if let Some(field) =
        ["reasoning_content", "reasoning"].into_iter().find(|field| !text(&delta[field]).is_empty())
    {
        let index = draft.thinking();
        draft.push(index, text(&delta[field]));
        draft.raw(index).get_or_insert_default()["field"] = field.into();
    }
    for detail in list(&delta["reasoning_details"]).iter().filter(|detail| detail.is_object()) {
        let index = draft.thinking();
        match &mut draft.raw(index).get_or_insert_default()["details"] {
            Value::Array(details) => add_detail(details, detail),
            none => *none = json!([detail]),
        }
    }
}

/// OpenRouter streams one detail in pieces, its signature last, and wants it back whole.
fn add_detail(details: &mut Vec<Value>, piece: &Value) {
    let continues = |last: &&mut Value| {
        last["type"] == piece["type"]
            && last["index"] == piece["index"]
            && piece["type"] != "reasoning.encrypted"
    };
    let Some(last) = details.last_mut().filter(continues) else { return details.push(piece.clone()) };
    for (name, value) in piece.as_object().into_iter().flatten() {
        match (name.as_str(), &mut last[name], value) {
            ("text" | "summary", Value::String(whole), Value::String(more)) => whole.push_str(more),
            (_, _, value) if value.is_null() || value == "" => {}
            (_, slot, value) => *slot = value.clone(),
        }
    }
}

fn usage(counts: &Value) -> Usage {
    let cache = &counts["prompt_tokens_details"];
    let cached = [&cache["cached_tokens"], &counts["prompt_cache_hit_tokens"], &counts["cached_tokens"]];
    Usage {
        input: count(&counts["prompt_tokens"]),
        cached: cached.into_iter().find_map(Value::as_u64).unwrap_or_default(),
        cache_written: count(&cache["cache_write_tokens"]),
        output: count(&counts["completion_tokens"]),
    }
}
