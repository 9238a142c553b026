//! OpenAI Responses.

use serde_json::{Value, json};

use super::{Call, Context, Dialect, Ending, Pieces};
use crate::Received;
use crate::deferral::SEARCH_TOOL;

pub struct Responses<'a> {
    context: Context<'a>,
    request: &'a Received,
    items: Vec<Value>,
}

impl<'a> Responses<'a> {
    pub(super) fn new(context: Context<'a>, request: &'a Received) -> Self {
        Self { context, request, items: Vec::new() }
    }

    fn next_id(&self, prefix: &str) -> String {
        format!("{prefix}_{}_{}", self.context.number, self.items.len())
    }

    /// `done` is the whole item, or nothing if it is cut off.
    fn item(&mut self, added: Value, delta_kind: &str, pieces: Pieces, done: Option<Value>) -> Vec<Value> {
        let index = self.items.len();
        let mut events =
            vec![json!({"type": "response.output_item.added", "output_index": index, "item": added})];
        events.extend(pieces.iter().map(|piece| {
            json!({
                "type": format!("response.{delta_kind}.delta"), "item_id": added["id"], "output_index": index,
                "content_index": 0, "summary_index": 0, "delta": piece,
            })
        }));
        events.extend(
            done.iter().map(
                |item| json!({"type": "response.output_item.done", "output_index": index, "item": item}),
            ),
        );
        self.items.push(done.unwrap_or(added));
        events
    }

    fn response(&self, status: &str) -> Value {
        json!({
            "id": format!("resp_{}", self.context.number), "object": "response", "created_at": 0,
            "model": self.context.model, "status": status, "output": self.items,
        })
    }
}

impl Dialect for Responses<'_> {
    fn start(&mut self) -> Vec<Value> {
        vec![json!({"type": "response.created", "response": self.response("in_progress")})]
    }

    fn text(&mut self, text: Pieces) -> Vec<Value> {
        let id = self.next_id("msg");
        let message = |status: &str, content: Value| json!({"id": id, "type": "message", "status": status, "role": "assistant", "content": content});
        let content = json!([{"type": "output_text", "text": text.concat(), "annotations": []}]);
        self.item(message("in_progress", json!([])), "output_text", text, Some(message("completed", content)))
    }

    fn think(&mut self, text: Pieces, signature: Option<&str>) -> Vec<Value> {
        let id = self.next_id("rs");
        let summary = json!([{"type": "summary_text", "text": text.concat()}]);
        let done = signature.map(
            |secret| json!({"id": id, "type": "reasoning", "summary": summary, "encrypted_content": secret}),
        );
        self.item(json!({"id": id, "type": "reasoning", "summary": []}), "reasoning_summary_text", text, done)
    }

    fn call(&mut self, Call { id: call_id, name, input, finished }: Call) -> Vec<Value> {
        if name == SEARCH_TOOL && self.request.has_search_type() {
            let id = self.next_id("tsc");
            let search = |status: &str, arguments: Value| {
                json!({
                    "id": id, "type": "tool_search_call", "status": status,
                    "call_id": call_id, "execution": "client", "arguments": arguments,
                })
            };
            let done = finished
                .then(|| search("completed", serde_json::from_str(&input.concat()).unwrap_or_default()));
            return self.item(search("in_progress", json!({})), "", &[], done);
        }
        let (id, was_loaded) = (self.next_id("fc"), self.request.has_loaded(name));
        let call = |status: &str, arguments: &str| {
            let mut call = json!({
                "id": id, "type": "function_call", "status": status,
                "call_id": call_id, "name": name, "arguments": arguments,
            });
            if was_loaded {
                call["namespace"] = name.into();
            }
            call
        };
        let done = finished.then(|| call("completed", &input.concat()));
        self.item(call("in_progress", ""), "function_call_arguments", input, done)
    }

    fn error(&mut self, kind: &str, message: &str) -> Value {
        let mut response = self.response("failed");
        response["error"] = json!({"code": kind, "message": message});
        json!({"type": "response.failed", "response": response})
    }

    fn end(&mut self, Ending { reason, output_tokens }: Ending) -> Vec<Value> {
        let cut_by = match reason {
            "end_turn" | "tool_use" => None,
            "max_tokens" => Some("max_output_tokens"),
            "refusal" => Some("content_filter"),
            other => Some(other),
        };
        let status = if cut_by.is_some() { "incomplete" } else { "completed" };
        let mut response = self.response(status);
        response["incomplete_details"] = json!(cut_by.map(|reason| json!({"reason": reason})));
        response["usage"] = json!({
            "input_tokens": self.context.input_tokens, "input_tokens_details": {"cached_tokens": 0},
            "output_tokens": output_tokens, "output_tokens_details": {"reasoning_tokens": 0},
            "total_tokens": self.context.input_tokens + output_tokens,
        });
        vec![json!({"type": format!("response.{status}"), "response": response})]
    }
}
