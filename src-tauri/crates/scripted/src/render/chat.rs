//! OpenAI Chat Completions.

use serde_json::{Value, json};

use super::{Call, Context, Dialect, Ending, Pieces};

pub struct Chat<'a> {
    context: Context<'a>,
    calls: usize,
}

impl<'a> Chat<'a> {
    pub(super) fn new(context: Context<'a>) -> Self {
        Self { context, calls: 0 }
    }

    fn chunk(&self, choices: Value) -> Value {
        json!({
            "id": format!("chatcmpl-{}", self.context.number), "object": "chat.completion.chunk",
            "created": 0, "model": self.context.model, "choices": choices,
        })
    }

    fn delta(&self, delta: Value) -> Value {
        self.chunk(json!([{"index": 0, "delta": delta, "finish_reason": null}]))
    }
}

impl Dialect for Chat<'_> {
    fn start(&mut self) -> Vec<Value> {
        vec![self.delta(json!({"role": "assistant", "content": ""}))]
    }

    fn text(&mut self, text: Pieces) -> Vec<Value> {
        text.iter().map(|piece| self.delta(json!({"content": piece}))).collect()
    }

    fn think(&mut self, text: Pieces, _signature: Option<&str>) -> Vec<Value> {
        text.iter().map(|piece| self.delta(json!({"reasoning_content": piece}))).collect()
    }

    fn call(&mut self, Call { id, name, input, .. }: Call) -> Vec<Value> {
        let index = self.calls;
        self.calls += 1;
        let first = json!({"index": index, "id": id, "type": "function", "function": {"name": name, "arguments": ""}});
        let rest = input.iter().map(|piece| json!({"index": index, "function": {"arguments": piece}}));
        [first].into_iter().chain(rest).map(|call| self.delta(json!({"tool_calls": [call]}))).collect()
    }

    fn error(&mut self, kind: &str, message: &str) -> Value {
        json!({"error": {"type": kind, "code": kind, "message": message}})
    }

    fn end(&mut self, Ending { reason, output_tokens }: Ending) -> Vec<Value> {
        let reason = match reason {
            "end_turn" => "stop",
            "tool_use" => "tool_calls",
            "max_tokens" => "length",
            "refusal" => "content_filter",
            other => other,
        };
        let mut usage = self.chunk(json!([]));
        usage["usage"] = json!({
            "prompt_tokens": self.context.input_tokens, "completion_tokens": output_tokens,
            "total_tokens": self.context.input_tokens + output_tokens,
        });
        vec![self.chunk(json!([{"index": 0, "delta": {}, "finish_reason": reason}])), usage, json!("[DONE]")]
    }
}
