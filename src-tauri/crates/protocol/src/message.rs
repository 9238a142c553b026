//! What is said to and by a model, in a form that no provider owns.
//!
//! These types are stored: new fields need a default, and none may go.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Api;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "role", rename_all = "snake_case")]
pub enum Message {
    User {
        content: Vec<Content>,
    },
    Assistant(Assistant),
    /// One result for each call of the assistant message before it, in call order.
    Results {
        results: Vec<ToolResult>,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Assistant {
    pub blocks: Vec<Block>,
    pub origin: Origin,
}

/// Who wrote a message. Raw blocks go back only to the provider that made them.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Origin {
    pub api: Api,
    pub provider: String,
    pub model: String,
}

/// `raw` is whatever the provider wants back unchanged: signatures, item ids, ciphertext.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Text { text: String, raw: Option<Value> },
    Thinking { text: String, raw: Option<Value> },
    Call(ToolCall),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// As the model wrote it, which may not be valid JSON.
    pub input: String,
    pub raw: Option<Value>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolResult {
    pub call_id: String,
    pub content: Vec<Content>,
    pub is_error: bool,
    /// Present when `content` is nothing but these tools' definitions. A provider with deferral of
    /// its own may send references to them in its place.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub definitions: Vec<ToolSpec>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Content {
    Text { text: String },
    Image(Image),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Image {
    pub media_type: String,
    pub base64: String,
}

impl Message {
    pub fn user(text: String) -> Self {
        Self::User { content: vec![Content::Text { text }] }
    }
}

impl Assistant {
    /// What it said, without its thinking and its calls.
    pub fn text(&self) -> String {
        let texts = self.blocks.iter().filter_map(|block| match block {
            Block::Text { text, .. } => Some(text.as_str()),
            _ => None,
        });
        texts.collect::<Vec<_>>().join("\n")
    }
}

impl Content {
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Text { text } => Some(text),
            Self::Image(_) => None,
        }
    }
}

impl Image {
    pub fn data_url(&self) -> String {
        format!("data:{};base64,{}", self.media_type, self.base64)
    }
}

/// A tool as a model is told of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    pub schema: Value,
}
