//! What the core tells front ends, in order.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Conversation, ConversationId, Entry, EntryId, EvalProgress, Job, Project, ServerView};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct NumberedEvent {
    /// Counts from 1 in each process.
    pub number: u64,
    #[serde(flatten)]
    pub event: Event,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    /// Adds an entry at the end of its transcript, or replaces the one with the same id.
    Entry {
        entry: Entry,
    },
    /// More text for a `Text` or `Thinking` entry.
    Append {
        entry: EntryId,
        text: String,
    },
    /// These entries count for nothing: their reply failed.
    Retract {
        entries: Vec<EntryId>,
    },
    /// Raw output of a running call's terminal. In a flood, only the newest part is sent.
    TerminalData {
        call: EntryId,
        data: String,
    },
    Conversation {
        conversation: Conversation,
    },
    /// The transcript took another branch, and must be read again.
    Branched {
        conversation: ConversationId,
    },
    Jobs {
        conversation: ConversationId,
        jobs: Vec<Job>,
    },
    Project {
        project: Project,
    },
    /// A server's status or tools changed.
    Servers {
        project: String,
        servers: Vec<ServerView>,
    },
    /// An evaluation has moved on. With no progress, it has ended.
    Eval {
        project: String,
        progress: Option<EvalProgress>,
    },
    /// The person closed the window while these commands run. `Quit` ends them.
    QuitAsked {
        running: Vec<String>,
    },
}
