//! Questions that a running call puts to the person.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Form {
    /// The MCP server that asks. Absent when the model does.
    pub server: Option<String>,
    pub message: String,
    pub kind: FormKind,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FormKind {
    /// Answered with a list of strings: the choices picked, and any words of the person's own.
    Choices { choices: Vec<String>, multiple: bool },
    /// Answered with an object. The schema is an object of strings, numbers, booleans and enums.
    Fields { schema: Value },
    /// Answered with null, once the person has agreed to open it.
    Link { url: String },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum FormAnswer {
    Accept {
        value: Value,
    },
    Decline,
    /// Nobody answered.
    Cancel,
}
