//! The branch in view, as the model gets it.

use std::sync::Arc;

use belay_project::Instructions;
use belay_protocol::message::{Assistant, Block, Content, Message, ToolCall, ToolResult};
use belay_protocol::{ConversationId, EntryId, Error};
use belay_store::{Record, Store};
use belay_tools::{Seen, SeenFiles};

use crate::notes;

pub(crate) const CUT_SHORT: &str = "Interrupted: Belay was closed during this call. It may have run in part, in full or not at all; check before repeating it.";

pub(crate) struct History {
    conversation: ConversationId,
    pub head: Option<u32>,
    newest_id: u32,
    pub messages: Vec<Message>,
    pub seen: Arc<SeenFiles>,
    /// Knows which instruction files the model has been given.
    pub instructions: Option<Instructions>,
}

impl History {
    pub fn new(conversation: ConversationId) -> Self {
        Self {
            conversation,
            head: None,
            newest_id: 0,
            messages: Vec::new(),
            seen: Arc::default(),
            instructions: None,
        }
    }

    /// Makes this the branch that ends with `head`. Another process may have added to it.
    pub fn move_to(&mut self, store: &Store, head: Option<u32>) -> Result<(), Error> {
        let newest_id = self.newest_id.max(store.newest_message_id(self.conversation)?);
        if head != self.head {
            let mut moved = Self::new(self.conversation);
            for message in store.branch(self.conversation, head, usize::MAX)? {
                let results = moved.stored_results(store, message.id, &message.record)?;
                moved.push(message.id, message.record);
                moved.push_results(results);
            }
            *self = moved;
        }
        self.newest_id = newest_id;
        Ok(())
    }

    /// A reply gets its id before it streams.
    pub fn next_id(&mut self) -> u32 {
        self.newest_id += 1;
        self.newest_id
    }

    pub fn append(&mut self, store: &Store, id: u32, record: Record) -> Result<(), Error> {
        store.append(self.conversation, id, self.head, &record)?;
        self.push(id, record);
        Ok(())
    }

    /// The store has them already, each with its call.
    pub fn push_results(&mut self, results: Vec<ToolResult>) {
        if !results.is_empty() {
            self.messages.push(Message::Results { results });
        }
    }

    pub fn awaits_reply(&self) -> bool {
        matches!(self.messages.last(), Some(Message::User { .. } | Message::Results { .. }))
    }

    fn push(&mut self, id: u32, record: Record) {
        self.head = Some(id);
        let texts = match record {
            Record::Assistant(assistant) => return self.messages.push(Message::Assistant(assistant)),
            Record::Notice { .. } => return,
            Record::User { text, notes } => {
                notes.iter().map(|note| notes::tagged(note)).chain([text]).collect()
            }
            Record::Note { text } | Record::Undone { note: text, .. } => vec![notes::tagged(&text)],
        };
        self.messages
            .push(Message::User { content: texts.into_iter().map(|text| Content::Text { text }).collect() });
    }

    fn stored_results(&self, store: &Store, message: u32, record: &Record) -> Result<Vec<ToolResult>, Error> {
        let Record::Assistant(assistant) = record else { return Ok(Vec::new()) };
        let result_of = |(id, call): (EntryId, &ToolCall)| {
            if let Some(seen) = store.call_facts(id)?.and_then(|facts| facts.seen) {
                self.seen.record(Seen { path: seen.path.into(), hash: seen.hash });
            }
            Ok(store.call_result(id)?.unwrap_or_else(|| ToolResult {
                call_id: call.id.clone(),
                content: vec![Content::Text { text: CUT_SHORT.to_owned() }],
                is_error: true,
            }))
        };
        calls_of(self.conversation, message, assistant).map(result_of).collect()
    }
}

pub(crate) fn calls_of(
    conversation: ConversationId,
    message: u32,
    assistant: &Assistant,
) -> impl Iterator<Item = (EntryId, &ToolCall)> {
    (0..).zip(&assistant.blocks).filter_map(move |(block, content)| match content {
        Block::Call(call) => Some((EntryId { conversation, message, block }, call)),
        _ => None,
    })
}
