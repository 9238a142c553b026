//! Full outputs, paged for the side panel.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// An output that was too long for the model and went to disk. Stored with the call's outcome.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct SavedOutput {
    /// Absent when the file could not be written.
    pub path: Option<String>,
    pub bytes: u64,
    pub lines: u64,
    /// The model got the lines that matter, not a first page.
    pub digest: bool,
    /// The output passed the cap on saved outputs, so its middle is gone.
    pub capped: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct OutputPage {
    pub lines: Vec<OutputLine>,
    pub total_lines: u64,
    pub bytes: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct OutputLine {
    /// Counts from 1.
    pub number: u64,
    pub text: String,
    /// The line is longer than `text`.
    pub cut: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct OutputMatches {
    /// Numbers of the first lines that match.
    pub lines: Vec<u64>,
    pub total: u64,
}

/// A result exactly as the model got it, with the input that it sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ModelView {
    pub input: String,
    pub text: String,
    /// `data:` URLs.
    pub images: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct StorageUse {
    pub output_bytes: u64,
    pub version_bytes: u64,
}
