//! What a running call may ask of its conversation.

use belay_protocol::{ConversationId, Form, FormAnswer, Task};
use futures::FutureExt;
use futures::future::{BoxFuture, ready};
use serde_json::Value;

use crate::ToolError;

/// Each default is the answer when there is no conversation to ask.
pub trait Liaison: Send + Sync {
    /// Shows a form in the call's card. Headless, or after Stop, the answer is `Cancel`.
    fn ask_person(&self, _form: Form) -> BoxFuture<'_, FormAnswer> {
        ready(FormAnswer::Cancel).boxed()
    }

    /// Passes the gate again, as if the tool had been called with `input`: after a redirect, say.
    fn permit(&self, _input: Value) -> BoxFuture<'_, Result<(), ToolError>> {
        ready(Err("Refused: there is nobody to ask.".into())).boxed()
    }

    /// Runs a subagent to its end.
    fn delegate(&self, _prompt: String) -> BoxFuture<'_, Result<Delegated, ToolError>> {
        ready(Err("No subagent can start here.".into())).boxed()
    }

    /// These rules hold as allowed until the turn ends.
    fn allow_for_turn(&self, _rules: Vec<String>) {}

    fn set_tasks(&self, _tasks: Vec<Task>) -> Result<(), ToolError> {
        Err("There is no task list here.".into())
    }
}

pub struct Nobody;

impl Liaison for Nobody {}

pub struct Delegated {
    pub conversation: ConversationId,
    /// The subagent's last words, or why it has none.
    pub answer: Result<String, String>,
}
