//! Draws one call's card.

use std::sync::Arc;

use belay_protocol::{CallState, Card, EntryBody, EntryId, Event, Intent, Progress};
use belay_tools::Reporter;

use crate::Shared;

#[derive(Clone)]
pub(crate) struct CardHandle {
    pub id: EntryId,
    pub tool: String,
    pub intent: Intent,
    pub batch: Option<u32>,
    /// Absent for work that must not be seen, such as a read whose reply may yet fail.
    pub shared: Option<Arc<Shared>>,
}

impl CardHandle {
    pub fn show(&self, state: CallState) {
        if let Some(shared) = &self.shared {
            let card =
                Card { tool: self.tool.clone(), intent: self.intent.clone(), batch: self.batch, state };
            shared.feed.show(self.id, EntryBody::Call { card });
        }
    }

    pub fn muted(&self) -> Self {
        Self { shared: None, ..self.clone() }
    }
}

impl Reporter for CardHandle {
    fn progress(&self, progress: Progress) {
        self.show(CallState::Running { progress });
    }

    fn terminal_data(&self, data: String) {
        if let Some(shared) = &self.shared {
            shared.feed.emit(Event::TerminalData { call: self.id, data });
        }
    }
}
