//! The app as a whole, and an open folder.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::{Conversation, Mode, ModelChoice, Problem};

/// What the window needs to draw its first screen.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Overview {
    /// The folder named on the command line, or else the one that was open last.
    pub folder: Option<String>,
    pub recent: Vec<RecentFolder>,
    /// Absent until a model is set up.
    pub model: Option<ModelChoice>,
    pub problems: Vec<Problem>,
    /// The number of the newest event.
    pub as_of: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct RecentFolder {
    pub path: String,
    pub name: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Project {
    /// The folder's real path. Requests name the project by it.
    pub path: String,
    pub name: String,
    pub branch: Option<String>,
    pub trusted: bool,
    /// The mode of a new conversation.
    pub mode: Mode,
    /// A scratch copy of the sample project, driven by a scripted model.
    pub tour: bool,
    /// Why `auto` cannot use a sandbox here, and so asks as `edits` does.
    pub no_sandbox: Option<String>,
    pub tracking: Tracking,
    pub problems: Vec<Problem>,
}

/// How far undo covers what commands do in a project.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Tracking {
    Snapshotting {
        files: u32,
    },
    Ready,
    /// Nothing was copied. `TrackAnyway` goes ahead all the same.
    TooLarge {
        reason: String,
    },
    Failed {
        reason: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct OpenedProject {
    pub project: Project,
    /// Newest first.
    pub conversations: Vec<Conversation>,
}
