use serde_json::Value;

use crate::deferral::SEARCH_TOOL;
use crate::draft::Draft;
use crate::failure::Failure;
use crate::wire::{Decoder, FILTERED, count, json_text, list, text};
use crate::{Stop, Usage};

pub struct Stream {
    context: u64,
    output_limit: Option<u64>,
    items: Vec<Item>,
    refusal: Option<String>,
}

struct Item {
    index: usize,
    output_index: Option<u64>,
    id: String,
    kind: Value,
    done: bool,
}

impl Decoder for Stream {
    fn event(&mut self, event: &Value, draft: &mut Draft) -> Result<Option<Stop>, Failure> {
        let (output_index, item, response) =
            (event["output_index"].as_u64(), &event["item"], &event["response"]);
        let streaming = self.find(output_index, text(&event["item_id"])).map(|at| self.items[at].index);
        match (text(&event["type"]).trim_start_matches("response."), streaming) {
            ("output_item.added", _) => _ = self.open(output_index, item, draft),
            ("output_item.done", _) => self.close(output_index, item, draft),
            (
                "output_text.delta"
                | "reasoning_text.delta"
                | "reasoning_summary_text.delta"
                | "function_call_arguments.delta",
                Some(index),
            ) => draft.push(index, text(&event["delta"])),
            ("reasoning_summary_part.added", Some(index)) if !draft.content(index).is_empty() => {
                draft.push(index, "\n\n");
            }
            ("refusal.delta", _) => self.refusal.get_or_insert_default().push_str(text(&event["delta"])),
            ("failed", _) => return Err(Failure::in_stream(response)),
            (ending @ ("completed" | "incomplete"), _) => return Ok(Some(self.end(ending, response, draft))),
            _ => {}
        }
        Ok(None)
    }
}

impl Stream {
    pub fn new(context: u64, output_limit: Option<u64>) -> Self {
        Self { context, output_limit, items: Vec::new(), refusal: None }
    }

    /// llama.cpp gives no `output_index`, and some gateways a new id with every event.
    fn find(&self, output_index: Option<u64>, id: &str) -> Option<usize> {
        let by_index =
            self.items.iter().rposition(|item| output_index.is_some() && item.output_index == output_index);
        by_index.or_else(|| self.items.iter().rposition(|item| !id.is_empty() && item.id == id))
    }

    fn open(&mut self, output_index: Option<u64>, item: &Value, draft: &mut Draft) -> Option<usize> {
        let index = match text(&item["type"]) {
            "message" => draft.open_text(),
            "reasoning" => draft.open_thinking(),
            "function_call" => draft.open_call(text(&item["call_id"]), text(&item["name"])),
            "tool_search_call" if item["execution"] == "client" => {
                draft.open_call(text(&item["call_id"]), SEARCH_TOOL)
            }
            _ => return None,
        };
        self.items.push(Item {
            index,
            output_index,
            id: id_of(item).to_owned(),
            kind: item["type"].clone(),
            done: false,
        });
        Some(self.items.len() - 1)
    }

    fn close(&mut self, output_index: Option<u64>, item: &Value, draft: &mut Draft) {
        let known = self.find(output_index, id_of(item)).or_else(|| self.find(None, text(&item["call_id"])));
        let known = known.filter(|&at| self.items[at].kind == item["type"]);
        let Some(at) = known.or_else(|| self.open(output_index, item, draft)) else { return };
        if std::mem::replace(&mut self.items[at].done, true) {
            return;
        }
        let index = self.items[at].index;
        let joined = |parts: &Value| list(parts).iter().map(|part| text(&part["text"])).collect::<String>();
        // The fields that the block holds are not kept twice.
        let (whole, held): (String, &[&str]) = match text(&item["type"]) {
            "message" => (joined(&item["content"]), &["type", "role", "content"]),
            "function_call" | "tool_search_call" => {
                (json_text(&item["arguments"]), &["type", "call_id", "name", "arguments", "created_by"])
            }
            _ => (joined(&item["summary"]), &["type"]),
        };
        // The finished item may have more than the deltas had.
        if let Some(rest) = whole.strip_prefix(draft.content(index)) {
            draft.push(index, rest);
        }
        if item["type"] != "reasoning" || !text(&item["encrypted_content"]).is_empty() {
            let fields =
                item.as_object().into_iter().flatten().filter(|(name, _)| !held.contains(&name.as_str()));
            *draft.raw(index) = Some(fields.map(|(name, value)| (name.clone(), value.clone())).collect());
        }
        if item["status"] != "incomplete" {
            draft.close(index);
        }
    }

    fn end(&mut self, ending: &str, response: &Value, draft: &mut Draft) -> Stop {
        let (usage, cache) = (&response["usage"], &response["usage"]["input_tokens_details"]);
        draft.usage = Usage {
            input: count(&usage["input_tokens"]),
            cached: count(&cache["cached_tokens"]),
            cache_written: count(&cache["cache_write_tokens"]),
            output: count(&usage["output_tokens"]),
        };
        // Some gateways send nothing but the final event.
        if self.items.is_empty() && ending == "completed" {
            list(&response["output"]).iter().for_each(|item| self.close(None, item, draft));
        }
        // llama.cpp calls a reply completed even when a limit cut it off. A larger count than the
        // context only shows that the context is not known.
        let Usage { input, output, .. } = draft.usage;
        let at_limit = Some(output) == self.output_limit || input.saturating_add(output) == self.context;
        match (self.refusal.take(), text(&response["incomplete_details"]["reason"])) {
            (Some(refusal), _) => Stop::Refusal(refusal),
            (None, "content_filter") => Stop::Refusal(FILTERED.into()),
            (None, _) if at_limit || ending == "incomplete" || response["status"] == "incomplete" => {
                Stop::MaxTokens
            }
            (None, _) => Stop::EndTurn,
        }
    }
}

/// llama.cpp's calls have only a call id, which its deltas name.
fn id_of(item: &Value) -> &str {
    text(item.get("id").unwrap_or(&item["call_id"]))
}
