//! What a tool's author writes. Every default fails closed.

use std::path::{Path, PathBuf};

use belay_permissions::Effect;
use belay_protocol::{ChangeKind, FileChange, Intent, Verdict};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::{Context, Offer, Output, ToolError};

pub trait Tool: Send + Sync + 'static {
    /// Its fields' doc comments are the schema's descriptions. Unknown fields are refused.
    type Input: DeserializeOwned + JsonSchema + Clone + Send + Sync + 'static;

    /// Stable: rules, metrics and the wire use it.
    const NAME: &'static str;

    const RESULT_LIMIT: ResultLimit = ResultLimit::General;

    /// The model gets only the tool's name until it searches for the rest. For tools that are rarely used.
    const DEFERRED: bool = false;

    /// Words that a search should match, beyond the name and the description.
    const SEARCH_HINT: &'static str = "";

    /// What the tool may do, for the person. Each call is judged by its own effects.
    const SAFETY: &'static str = "May do anything";

    /// The registry appends what the person's rules deny.
    fn description(&self, offer: &Offer) -> String;

    /// The tool's paragraph in the system prompt.
    fn guidance(&self, _offer: &Offer) -> Option<String> {
        None
    }

    /// Why the tool cannot work on this machine or with this model.
    fn disabled(&self, _offer: &Offer) -> Option<String> {
        None
    }

    /// What the card says. `input` may be half streamed, or invalid.
    fn intent(&self, input: &Value) -> Intent {
        generic_intent(input)
    }

    /// Runs before permission, so it must not reveal anything about files.
    fn validate(&self, _input: &Self::Input) -> Result<(), ToolError> {
        Ok(())
    }

    /// What the call reads, writes, runs or fetches. Being read-only, and so safe to run beside
    /// other calls, follows from this.
    fn effects(&self, _input: &Self::Input, _context: &Context) -> impl Future<Output = Vec<Effect>> + Send {
        async { vec![Effect::Opaque] }
    }

    /// Whether a call that only reads must still run alone, because later calls depend on it.
    fn needs_order(&self, _input: &Self::Input) -> bool {
        false
    }

    /// The tool's own permission check. It can only tighten the engine's verdict.
    fn objection(&self, _input: &Self::Input) -> Option<Objection> {
        None
    }

    /// A warning for the dialog, when the call destroys something.
    fn destructive(&self, _input: &Self::Input) -> Option<String> {
        None
    }

    /// Whether all that the call does happens inside `Context::confinement` before it returns, so
    /// that the person may try it on a throwaway copy of the project.
    fn can_rehearse(&self, _input: &Self::Input) -> bool {
        false
    }

    /// The file that the call would write, for the person to approve from its diff. An error
    /// spares the person the question. It changes nothing.
    fn propose(
        &self,
        _input: Self::Input,
        _context: Context,
    ) -> impl Future<Output = Result<Option<Proposal>, ToolError>> + Send {
        async { Ok(None) }
    }

    /// Does the work. When `context.cancel` fires, it returns promptly with what it has.
    fn call(
        &self,
        input: Self::Input,
        context: Context,
    ) -> impl Future<Output = Result<Output, ToolError>> + Send;
}

#[derive(Debug, Clone, Copy)]
pub enum ResultLimit {
    General,
    /// Characters before a result is spilled, where the general budget is too generous.
    Characters(usize),
    /// The tool returns `Body::FileLines`, within the budget for reading a file.
    FileLines,
}

#[derive(Debug, Clone)]
pub struct Objection {
    pub verdict: Verdict,
    pub reason: String,
}

/// A file's bytes now and after a call. `before` is absent for a new file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Proposal {
    pub path: PathBuf,
    pub before: Option<Vec<u8>>,
    pub after: Vec<u8>,
}

impl Proposal {
    pub fn change(&self, project: &Path) -> FileChange {
        FileChange {
            path: belay_text::display_path(&self.path, project),
            kind: if self.before.is_some() { ChangeKind::Modified } else { ChangeKind::Created },
            lines: belay_diff::count_lines(self.before.as_deref().unwrap_or_default(), &self.after),
        }
    }
}

/// The first piece of text in the input is usually what the call is about.
pub fn generic_intent(input: &Value) -> Intent {
    let first_text = input.as_object().and_then(|fields| fields.values().find_map(Value::as_str));
    Intent { target: first_text.unwrap_or_default().to_owned(), ..Intent::default() }
}
