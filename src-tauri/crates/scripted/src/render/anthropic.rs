//! Anthropic Messages.

use serde_json::{Value, json};

use super::{Call, Context, Dialect, Ending, Pieces};

pub struct Anthropic<'a> {
    context: Context<'a>,
    blocks: usize,
    /// The real service closes even a block that the output limit cut off.
    unclosed: Option<Value>,
}

impl<'a> Anthropic<'a> {
    pub(super) fn new(context: Context<'a>) -> Self {
        Self { context, blocks: 0, unclosed: None }
    }

    fn block(&mut self, start: Value, deltas: impl Iterator<Item = Value>, finished: bool) -> Vec<Value> {
        let index = self.blocks;
        self.blocks += 1;
        let mut events = vec![json!({"type": "content_block_start", "index": index, "content_block": start})];
        events.extend(
            deltas.map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        let stop = json!({"type": "content_block_stop", "index": index});
        if finished {
            events.push(stop);
        } else {
            self.unclosed = Some(stop);
        }
        events
    }
}

impl Dialect for Anthropic<'_> {
    fn start(&mut self) -> Vec<Value> {
        let Context { number, model, input_tokens } = self.context;
        let usage = json!({
            "input_tokens": input_tokens, "output_tokens": 0,
            "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0,
        });
        let message = json!({
            "id": format!("msg_{number}"), "type": "message", "role": "assistant", "model": model,
            "content": [], "stop_reason": null, "stop_sequence": null, "usage": usage,
        });
        vec![json!({"type": "message_start", "message": message}), json!({"type": "ping"})]
    }

    fn text(&mut self, text: Pieces) -> Vec<Value> {
        let deltas = text.iter().map(|piece| json!({"type": "text_delta", "text": piece}));
        self.block(json!({"type": "text", "text": ""}), deltas, true)
    }

    fn think(&mut self, text: Pieces, signature: Option<&str>) -> Vec<Value> {
        let deltas = (text.iter().map(|piece| json!({"type": "thinking_delta", "thinking": piece})))
            .chain(signature.map(|signature| json!({"type": "signature_delta", "signature": signature})));
        self.block(json!({"type": "thinking", "thinking": "", "signature": ""}), deltas, signature.is_some())
    }

    fn call(&mut self, Call { id, name, input, finished }: Call) -> Vec<Value> {
        let deltas = input.iter().map(|piece| json!({"type": "input_json_delta", "partial_json": piece}));
        self.block(json!({"type": "tool_use", "id": id, "name": name, "input": {}}), deltas, finished)
    }

    fn error(&mut self, kind: &str, message: &str) -> Value {
        json!({"type": "error", "error": {"type": kind, "message": message}})
    }

    fn end(&mut self, Ending { reason, output_tokens }: Ending) -> Vec<Value> {
        let delta = json!({
            "type": "message_delta",
            "delta": {"stop_reason": reason, "stop_sequence": null},
            "usage": {"output_tokens": output_tokens},
        });
        self.unclosed.take().into_iter().chain([delta, json!({"type": "message_stop"})]).collect()
    }
}
