//! Numbers events, and remembers the entries that are not yet saved for a window that reloads.

use std::collections::BTreeMap;

use belay_protocol::{ConversationId, Entry, EntryBody, EntryId, Event, NumberedEvent};
use parking_lot::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

pub struct Feed {
    state: Mutex<State>,
    sender: UnboundedSender<NumberedEvent>,
}

#[derive(Default)]
struct State {
    number: u64,
    live: BTreeMap<EntryId, Entry>,
}

impl Feed {
    pub fn new() -> (Self, UnboundedReceiver<NumberedEvent>) {
        let (sender, receiver) = unbounded_channel();
        (Self { state: Mutex::default(), sender }, receiver)
    }

    pub fn emit(&self, event: Event) {
        let mut state = self.state.lock();
        match &event {
            Event::Entry { entry } => drop(state.live.insert(entry.id, entry.clone())),
            Event::Append { entry, text: more } => {
                if let Some(EntryBody::Text { text } | EntryBody::Thinking { text }) =
                    state.live.get_mut(entry).map(|entry| &mut entry.body)
                {
                    text.push_str(more);
                }
            }
            Event::Retract { entries } => state.live.retain(|id, _| !entries.contains(id)),
            _ => {}
        }
        state.number += 1;
        // With no front end left to listen, the work is still saved.
        self.sender.send(NumberedEvent { number: state.number, event }).ok();
    }

    pub fn show(&self, id: EntryId, body: EntryBody) {
        self.emit(Event::Entry { entry: Entry { id, body } });
    }

    pub fn newest_number(&self) -> u64 {
        self.state.lock().number
    }

    /// Everything shown of this conversation is now in the store.
    pub(crate) fn settle(&self, conversation: ConversationId) {
        self.state.lock().live.retain(|id, _| id.conversation != conversation);
    }

    /// The unsettled entries, as they stand after the event with the number given.
    pub(crate) fn live(&self, conversation: ConversationId) -> (u64, Vec<Entry>) {
        let state = self.state.lock();
        (
            state.number,
            state.live.values().filter(|entry| entry.id.conversation == conversation).cloned().collect(),
        )
    }
}
