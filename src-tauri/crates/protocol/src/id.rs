//! Names for conversations and for the things in them.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub type ConversationId = u32;

/// One block of one message. It names a transcript entry, and so a call. Written `3.12.0`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub struct EntryId {
    pub conversation: ConversationId,
    pub message: u32,
    pub block: u32,
}

impl std::fmt::Display for EntryId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}.{}.{}", self.conversation, self.message, self.block)
    }
}

impl From<EntryId> for String {
    fn from(id: EntryId) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for EntryId {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.split('.').map(str::parse).collect::<Vec<_>>()[..] {
            [Ok(conversation), Ok(message), Ok(block)] => Ok(Self { conversation, message, block }),
            _ => Err(format!("`{text}` is not an entry id such as 3.12.0")),
        }
    }
}
