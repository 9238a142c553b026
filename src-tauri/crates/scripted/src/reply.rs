//! What the model is scripted to do with one request.

use std::time::Duration;

use serde_json::Value;
use tokio::sync::watch;

/// One answer, built step by step in the order of the stream.
#[derive(Debug, Clone, Default)]
pub struct Reply {
    pub(crate) steps: Vec<Step>,
    pub(crate) stop_reason: Option<String>,
    pub(crate) pace: Option<Duration>,
    pub(crate) split: Option<usize>,
    pub(crate) input_tokens: Option<usize>,
    pub(crate) plain: Option<Plain>,
}

#[derive(Debug, Clone)]
pub(crate) enum Step {
    Text(String),
    /// Without a signature the block is left open.
    Think {
        text: String,
        signature: Option<String>,
    },
    Call {
        id: Option<String>,
        name: String,
        input: String,
        finished: bool,
    },
    Error {
        kind: String,
        message: String,
    },
    Raw(Vec<u8>),
    Stall(Gate),
    Drop,
    End,
}

/// An answer that is no stream.
#[derive(Debug, Clone)]
pub(crate) struct Plain {
    pub status: u16,
    pub body: String,
    pub headers: Vec<(String, String)>,
}

/// A reply with nothing in it yet.
pub fn reply() -> Reply {
    Reply::default()
}

pub fn say(text: impl Into<String>) -> Reply {
    reply().say(text)
}

pub fn call(name: impl Into<String>, input: Value) -> Reply {
    reply().call(name, input)
}

/// A status and a body in place of a stream. The body is text or a JSON value.
pub fn http_error(status: u16, body: impl ToString, headers: &[(&str, &str)]) -> Reply {
    let headers = headers.iter().map(|&(name, value)| (name.to_owned(), value.to_owned())).collect();
    Reply { plain: Some(Plain { status, body: body.to_string(), headers }), ..reply() }
}

impl Reply {
    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub fn say(self, text: impl Into<String>) -> Self {
        self.then(Step::Text(text.into()))
    }

    pub fn think(self, text: impl Into<String>, signature: impl Into<String>) -> Self {
        self.then(Step::Think { text: text.into(), signature: Some(signature.into()) })
    }

    /// Thinking whose signature never comes. Follow it with a stall, a drop or a stop reason.
    pub fn partial_think(self, text: impl Into<String>) -> Self {
        self.then(Step::Think { text: text.into(), signature: None })
    }

    pub fn call(self, name: impl Into<String>, input: Value) -> Self {
        self.raw_call(name, input.to_string())
    }

    /// A finished call whose input need not be JSON.
    pub fn raw_call(self, name: impl Into<String>, input: impl Into<String>) -> Self {
        self.then(Step::Call { id: None, name: name.into(), input: input.into(), finished: true })
    }

    pub fn call_with_id(self, id: impl Into<String>, name: impl Into<String>, input: Value) -> Self {
        self.then(Step::Call {
            id: Some(id.into()),
            name: name.into(),
            input: input.to_string(),
            finished: true,
        })
    }

    /// The start of a call that never ends. Follow it with a stall, a drop or a stop reason.
    pub fn partial_call(self, name: impl Into<String>, input: impl Into<String>) -> Self {
        self.then(Step::Call { id: None, name: name.into(), input: input.into(), finished: false })
    }

    /// An error event, such as `overloaded_error`, that ends the stream here.
    pub fn error(self, kind: impl Into<String>, message: impl Into<String>) -> Self {
        self.then(Step::Error { kind: kind.into(), message: message.into() })
    }

    /// Puts these bytes into the stream as they are.
    pub fn raw(self, bytes: impl Into<Vec<u8>>) -> Self {
        self.then(Step::Raw(bytes.into()))
    }

    /// Sends everything up to here, then waits until the gate opens.
    pub fn stall(self, gate: &Gate) -> Self {
        self.then(Step::Stall(gate.clone()))
    }

    /// Sends everything up to here, then closes the socket.
    pub fn drop_connection(self) -> Self {
        self.then(Step::Drop)
    }

    /// Ends the HTTP body properly here, without the wire's final event.
    pub fn end_early(self) -> Self {
        self.then(Step::End)
    }

    /// In Anthropic's words (`max_tokens`, `refusal`, …), which the other wires translate.
    pub fn stop_reason(self, reason: impl Into<String>) -> Self {
        Self { stop_reason: Some(reason.into()), ..self }
    }

    /// Streams a few characters at a time, with this pause between them.
    pub fn paced(self, pause: Duration) -> Self {
        Self { pace: Some(pause), ..self }
    }

    /// Cuts the stream into HTTP chunks of this many bytes, also inside a character.
    pub fn split_every(self, bytes: usize) -> Self {
        Self { split: Some(bytes.max(1)), ..self }
    }

    /// Reports this prompt size in place of the estimate, which is a token for four bytes.
    pub fn input_tokens(self, tokens: usize) -> Self {
        Self { input_tokens: Some(tokens), ..self }
    }
}

/// Holds a stream until the test opens it.
#[derive(Debug, Clone, Default)]
pub struct Gate(watch::Sender<GateState>);

#[derive(Debug, Default)]
struct GateState {
    reached: bool,
    open: bool,
    abandoned: bool,
}

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.send_modify(|state| state.open = true);
    }

    /// Waits until a stream has sent all that comes before this gate.
    pub async fn reached(&self) {
        self.until(|state| state.reached).await;
    }

    /// Waits until a client that is held here hangs up.
    pub async fn abandoned(&self) {
        self.until(|state| state.abandoned).await;
    }

    /// False if the client hung up first.
    pub(crate) async fn pass(&self, hung_up: impl Future) -> bool {
        self.0.send_modify(|state| state.reached = true);
        tokio::select! {
            () = self.until(|state| state.open) => true,
            _ = hung_up => {
                self.0.send_modify(|state| state.abandoned = true);
                false
            }
        }
    }

    async fn until(&self, holds: impl FnMut(&GateState) -> bool) {
        // This fails only without a sender, and `self` is one.
        let _ = self.0.subscribe().wait_for(holds).await;
    }
}
