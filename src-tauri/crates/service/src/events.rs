//! Hands events to a front end, singly or merged into one batch a frame.

use std::collections::HashMap;
use std::time::Duration;

use belay_protocol::{EntryId, Event, NumberedEvent};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::Instant;

const FRAME: Duration = Duration::from_millis(16);
/// More than a screenful. Nobody can read a flood, and the side panel has all of it.
const TERMINAL_BYTES_PER_FRAME: usize = 16 << 10;

pub struct Events {
    receiver: UnboundedReceiver<NumberedEvent>,
    next_frame: Instant,
}

impl Events {
    pub(crate) fn new(receiver: UnboundedReceiver<NumberedEvent>) -> Self {
        Self { receiver, next_frame: Instant::now() }
    }

    pub async fn next(&mut self) -> Option<NumberedEvent> {
        self.receiver.recv().await
    }

    /// For a front end that reads none, so that they do not pile up.
    pub fn close(&mut self) {
        self.receiver.close();
    }

    /// Waits for an event and for the frame to end. Superseded events are left out.
    pub async fn next_batch(&mut self) -> Option<Vec<NumberedEvent>> {
        let mut events = vec![self.receiver.recv().await?];
        tokio::time::sleep_until(self.next_frame).await;
        events.extend(std::iter::from_fn(|| self.receiver.try_recv().ok()));
        self.next_frame = Instant::now() + FRAME;
        Some(merged(events))
    }
}

fn merged(events: Vec<NumberedEvent>) -> Vec<NumberedEvent> {
    let mut terminal_room: HashMap<EntryId, usize> = HashMap::new();
    let mut newest_first: Vec<NumberedEvent> = Vec::new();
    for mut numbered in events.into_iter().rev() {
        let keep = match (&mut numbered.event, newest_first.last().map(|next| &next.event)) {
            (Event::Entry { entry }, Some(Event::Entry { entry: next })) => entry.id != next.id,
            (Event::TerminalData { call, data }, _) => {
                let room = terminal_room.entry(*call).or_insert(TERMINAL_BYTES_PER_FRAME);
                data.drain(..data.ceil_char_boundary(data.len().saturating_sub(*room)));
                *room -= data.len();
                !data.is_empty()
            }
            _ => true,
        };
        if keep {
            newest_first.push(numbered);
        }
    }
    newest_first.reverse();
    newest_first
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_keeps_only_its_newest_part() {
        let chunk = |number: u64| {
            let data = format!("{}{number}", "海".repeat(4000));
            NumberedEvent { number, event: Event::TerminalData { call: EntryId::default(), data } }
        };
        let data_of = |numbered: NumberedEvent| match numbered.event {
            Event::TerminalData { data, .. } => data,
            other => panic!("{other:?}"),
        };
        let kept: String = merged((1..=500).map(chunk).collect()).into_iter().map(data_of).collect();
        assert!(kept.len() <= TERMINAL_BYTES_PER_FRAME);
        assert!(kept.ends_with(&format!("499{}500", "海".repeat(4000))));
    }
}
