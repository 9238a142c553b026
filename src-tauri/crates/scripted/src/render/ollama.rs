//! Ollama's own chat endpoint: one JSON object a line.

use serde_json::{Value, json};

use super::{Call, Context, Dialect, Ending, Pieces};

pub struct Ollama<'a>(Context<'a>);

impl<'a> Ollama<'a> {
    pub(super) fn new(context: Context<'a>) -> Self {
        Self(context)
    }

    fn line(&self, field: &str, value: Value) -> Value {
        let mut message = json!({"role": "assistant", "content": ""});
        message[field] = value;
        json!({"model": self.0.model, "message": message, "done": false})
    }
}

impl Dialect for Ollama<'_> {
    fn start(&mut self) -> Vec<Value> {
        Vec::new()
    }

    fn text(&mut self, text: Pieces) -> Vec<Value> {
        text.iter().map(|piece| self.line("content", json!(piece))).collect()
    }

    fn think(&mut self, text: Pieces, _signature: Option<&str>) -> Vec<Value> {
        text.iter().map(|piece| self.line("thinking", json!(piece))).collect()
    }

    /// Ollama sends a call whole or not at all.
    fn call(&mut self, Call { id, name, input, finished }: Call) -> Vec<Value> {
        let input = input.concat();
        let arguments = serde_json::from_str(&input).unwrap_or(Value::String(input));
        let calls = json!([{"id": id, "function": {"name": name, "arguments": arguments}}]);
        finished.then(|| self.line("tool_calls", calls)).into_iter().collect()
    }

    fn error(&mut self, _kind: &str, message: &str) -> Value {
        json!({"error": message})
    }

    fn end(&mut self, Ending { reason, output_tokens }: Ending) -> Vec<Value> {
        let mut last = self.line("content", json!(""));
        last["done"] = json!(true);
        last["done_reason"] = json!(if reason == "max_tokens" { "length" } else { "stop" });
        last["prompt_eval_count"] = json!(self.0.input_tokens);
        last["eval_count"] = json!(output_tokens);
        vec![last]
    }
}
