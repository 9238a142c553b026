//! Changes to a request that a server has asked for by refusing it.
//!
//! A history cannot be edited, so without these one refused block would end a conversation for good.

use belay_protocol::message::{Block, Content, Message, ToolCall};

use crate::deferral;
use crate::failure::Complaint;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Concessions {
    /// Messages before this one go without their thinking and item ids.
    pub raw_from: usize,
    /// Messages before this one go without their images.
    pub images_from: usize,
    /// Some chat templates take no two turns in a row from one side.
    pub alternate: bool,
    /// OpenAI gives reasoning summaries to verified organisations only.
    pub no_summary: bool,
    /// A gateway may not know the provider's own deferral of tools.
    pub no_deferral: bool,
}

impl Concessions {
    /// Makes the concession that this complaint calls for, if it is not made yet, and says which.
    pub fn make(
        &mut self,
        complaint: &Complaint,
        messages: &[Message],
        defers: bool,
    ) -> Option<&'static str> {
        if !complaint.may_blame_the_request() {
            return None;
        }
        if defers && complaint.mentions(deferral::COMPLAINTS) {
            self.no_deferral = true;
            Some("refused deferred tools, so their definitions go as text.")
        } else if complaint.mentions(&["reasoning summar"]) && !self.no_summary {
            self.no_summary = true;
            Some("gives no reasoning summaries, so none is asked for.")
        } else if complaint.mentions(&["must alternate"]) && !self.alternate {
            self.alternate = true;
            Some("wants the two sides to take turns, so filler goes between.")
        } else if complaint.mentions(&[
            "signature",
            "thinking",
            "reasoning",
            "encrypted",
            "different conversation",
        ]) && messages[self.raw_from..].iter().any(has_raw)
        {
            self.raw_from = messages.len();
            Some("refused the model's earlier thinking, so it is left out.")
        } else if complaint.mentions(&["image", "multimodal"])
            && messages[self.images_from..].iter().any(has_image)
        {
            self.images_from = messages.len();
            Some("refused an image, so the images so far are left out.")
        } else {
            None
        }
    }

    /// Forgets positions that a compaction or a rewind has made meaningless.
    pub fn fitted_to(&mut self, messages: &[Message]) -> Self {
        for from in [&mut self.raw_from, &mut self.images_from] {
            if *from > messages.len() {
                *from = 0;
            }
        }
        *self
    }
}

fn has_raw(message: &Message) -> bool {
    let Message::Assistant(assistant) = message else { return false };
    assistant.blocks.iter().any(|block| match block {
        Block::Text { raw, .. } | Block::Thinking { raw, .. } | Block::Call(ToolCall { raw, .. }) => {
            raw.is_some()
        }
    })
}

fn has_image(message: &Message) -> bool {
    let any_in = |content: &[Content]| content.iter().any(|content| matches!(content, Content::Image(_)));
    match message {
        Message::User { content } => any_in(content),
        Message::Results { results } => results.iter().any(|result| any_in(&result.content)),
        Message::Assistant(_) => false,
    }
}
