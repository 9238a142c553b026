//! A result has two readers: the model gets `body` and `images`, the card `summary` and `detail`.

use belay_output::Captured;
use belay_protocol::Detail;
use belay_protocol::message::{Image, ToolSpec};

use crate::Seen;

pub struct Output {
    pub body: Body,
    pub images: Vec<Image>,
    /// A few words for the card: "4 matches in 2 files".
    pub summary: String,
    pub detail: Detail,
    /// The work was done and went wrong, as a command that exits 1.
    pub failed: bool,
    /// A file whose content the model knows once it has this result.
    pub seen: Option<Seen>,
    /// Deferred tools that the model may call once it has this result, which is their definitions.
    pub loaded: Vec<ToolSpec>,
}

impl Output {
    pub fn new(body: Body, summary: impl Into<String>) -> Self {
        Self {
            body,
            images: Vec::new(),
            summary: summary.into(),
            detail: Detail::None,
            failed: false,
            seen: None,
            loaded: Vec::new(),
        }
    }
}

/// The text for the model, and how to cut it when it is over budget.
pub enum Body {
    /// Spilled, and digested or paged as its content suggests.
    Text(String),
    /// Spilled, with a first page for the model.
    Ordered(String),
    /// One line for each line of a file, from `first_line` on, and then a `footer`. Never spilled:
    /// the tool keeps within `Context::limit`, and a further cut names the next offset.
    FileLines { text: String, first_line: u64, footer: String },
    /// Budgeted while it streamed, through `Context::capture`. The `footer` always survives.
    Captured { captured: Captured, footer: String },
}

/// Tells the model what was expected, what was received and what to do next.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ToolError(pub String);

impl<T: Into<String>> From<T> for ToolError {
    fn from(message: T) -> Self {
        Self(message.into())
    }
}

impl std::fmt::Display for ToolError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}
