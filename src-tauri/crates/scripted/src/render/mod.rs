//! Turns a scripted reply into one wire's events.

mod anthropic;
mod chat;
mod ollama;
mod responses;

use serde_json::Value;

use crate::received::{Received, Wire};
use crate::reply::{Gate, Reply, Step};

const BYTES_PER_TOKEN: usize = 4;
const PACED_CHARACTERS: usize = 8;

pub enum Action {
    Send(Vec<u8>),
    Stall(Gate),
    Drop,
}

/// A block's content, cut into deltas.
type Pieces<'a> = &'a [String];

struct Call<'a> {
    id: &'a str,
    name: &'a str,
    input: Pieces<'a>,
    finished: bool,
}

struct Ending<'a> {
    /// In Anthropic's words.
    reason: &'a str,
    output_tokens: usize,
}

/// What a wire knows of the request that it answers.
struct Context<'a> {
    number: usize,
    model: &'a Value,
    input_tokens: usize,
}

/// Each method gives the events of one step.
trait Dialect {
    fn start(&mut self) -> Vec<Value>;
    fn text(&mut self, text: Pieces) -> Vec<Value>;
    fn think(&mut self, text: Pieces, signature: Option<&str>) -> Vec<Value>;
    fn call(&mut self, call: Call) -> Vec<Value>;
    fn error(&mut self, kind: &str, message: &str) -> Value;
    fn end(&mut self, ending: Ending) -> Vec<Value>;
}

pub fn render(request: &Received, reply: &Reply) -> Vec<Action> {
    let context = Context {
        number: request.number,
        model: &request.body["model"],
        input_tokens: reply.input_tokens.unwrap_or(request.size_seen().div_ceil(BYTES_PER_TOKEN)),
    };
    let mut dialect: Box<dyn Dialect> = match request.wire {
        Wire::Anthropic => Box::new(anthropic::Anthropic::new(context)),
        Wire::Responses => Box::new(responses::Responses::new(context, request)),
        Wire::Chat => Box::new(chat::Chat::new(context)),
        Wire::Ollama => Box::new(ollama::Ollama::new(context)),
    };
    let send = |event: Value| Action::Send(frame(request.wire, &event).into_bytes());
    let mut actions: Vec<_> = dialect.start().into_iter().map(send).collect();
    let mut written = 0;
    let mut cut = |text: &str| {
        written += text.len();
        pieces(text, reply.pace.is_some())
    };
    for (at, step) in reply.steps.iter().enumerate() {
        match step {
            Step::Text(text) => actions.extend(dialect.text(&cut(text)).into_iter().map(send)),
            Step::Think { text, signature } => {
                actions.extend(dialect.think(&cut(text), signature.as_deref()).into_iter().map(send));
            }
            Step::Call { id, name, input, finished } => {
                let id = id.clone().unwrap_or_else(|| format!("call_{}_{at}", request.number));
                let call = Call { id: &id, name, input: &cut(input), finished: *finished };
                actions.extend(dialect.call(call).into_iter().map(send));
            }
            Step::Raw(bytes) => actions.push(Action::Send(bytes.clone())),
            Step::Stall(gate) => actions.push(Action::Stall(gate.clone())),
            Step::Drop => actions.push(Action::Drop),
            Step::Error { kind, message } => {
                actions.push(send(dialect.error(kind, message)));
                return actions;
            }
            Step::End => return actions,
        }
    }
    let calls = reply.steps.iter().any(|step| matches!(step, Step::Call { .. }));
    let reason = reply.stop_reason.as_deref().unwrap_or(if calls { "tool_use" } else { "end_turn" });
    let ending = Ending { reason, output_tokens: written.div_ceil(BYTES_PER_TOKEN) };
    actions.extend(dialect.end(ending).into_iter().map(send));
    actions
}

/// At least two deltas where the text allows, so that a client always has to join them.
fn pieces(text: &str, paced: bool) -> Vec<String> {
    let characters: Vec<char> = text.chars().collect();
    let length = if paced { PACED_CHARACTERS } else { characters.len().div_ceil(2).max(1) };
    characters.chunks(length).map(String::from_iter).collect()
}

fn frame(wire: Wire, event: &Value) -> String {
    match (wire, event) {
        (Wire::Ollama, _) => format!("{event}\n"),
        (_, Value::String(marker)) => format!("data: {marker}\n\n"),
        (Wire::Chat, _) => format!("data: {event}\n\n"),
        _ => format!("event: {}\ndata: {event}\n\n", event["type"].as_str().unwrap_or_default()),
    }
}
