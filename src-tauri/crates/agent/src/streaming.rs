//! Shows a reply while it streams, and starts the reads at its head.

use std::collections::{BTreeMap, btree_map};
use std::sync::Arc;

use belay_protocol::{Activity, CallState, EntryBody, EntryId, Event};
use belay_providers::{Client, Prompt, ProviderError, Reply, StreamEvent};
use serde_json::Value;

use crate::calls::{CardHandle, Pipeline, Schedule};

/// An intent comes from the start of an input. Parsing all of a long one at each delta would be quadratic.
const INTENT_BYTES: usize = 2000;

pub(crate) enum Streamed {
    Whole {
        reply: Box<Reply>,
        schedule: Schedule,
    },
    /// The person stopped it. Only its text is worth keeping.
    Stopped {
        text: String,
    },
}

pub(crate) async fn stream_reply(
    client: &Client,
    prompt: Prompt<'_>,
    pipeline: &Arc<Pipeline>,
    message: u32,
) -> Result<Streamed, ProviderError> {
    let mut draft = Draft::new(pipeline.clone(), message);
    let mut on_event = |event| draft.take(event);
    match pipeline.cancel.run_until_cancelled(client.stream(prompt, &mut on_event)).await {
        Some(Ok(reply)) => {
            pipeline.session.set_activity(Activity::Working);
            Ok(Streamed::Whole { reply: Box::new(reply), schedule: draft.schedule })
        }
        Some(Err(error)) => {
            draft.retract();
            Err(error)
        }
        None => Ok(Streamed::Stopped { text: draft.retract() }),
    }
}

pub(crate) fn retrying(event: &StreamEvent) -> Option<Activity> {
    let StreamEvent::Retrying { reason, attempt, delay } = event else { return None };
    Some(Activity::Retrying {
        reason: reason.clone(),
        attempt: *attempt,
        delay_millis: delay.as_millis() as u32,
    })
}

struct Draft {
    pipeline: Arc<Pipeline>,
    message: u32,
    shown: BTreeMap<EntryId, Shown>,
    text: String,
    schedule: Schedule,
}

enum Shown {
    Prose,
    Call { name: String, input: String, card: Box<CardHandle> },
}

impl Draft {
    fn new(pipeline: Arc<Pipeline>, message: u32) -> Self {
        let schedule = Schedule::new(pipeline.clone());
        Self { pipeline, message, shown: BTreeMap::new(), text: String::new(), schedule }
    }

    fn take(&mut self, event: StreamEvent) {
        if let Some(retrying) = retrying(&event) {
            self.retract();
            self.pipeline.session.set_activity(retrying);
        } else if self.shown.is_empty() {
            self.pipeline.session.set_activity(Activity::Working);
        }
        match event {
            StreamEvent::Text { index, delta } => {
                self.text += &delta;
                self.add_prose(index, delta, |text| EntryBody::Text { text });
            }
            StreamEvent::Thinking { index, delta } => {
                self.add_prose(index, delta, |text| EntryBody::Thinking { text })
            }
            StreamEvent::CallStarted { index, name } => {
                let card = self.pipeline.card(self.id(index), &name, &Value::Null);
                card.show(CallState::Streaming);
                self.shown.insert(card.id, Shown::Call { name, input: String::new(), card: Box::new(card) });
            }
            StreamEvent::CallInput { index, delta } => self.add_input(index, &delta),
            StreamEvent::CallComplete { index, call } => self.schedule.arrive(self.id(index), call),
            StreamEvent::Retrying { .. } => {}
        }
    }

    fn id(&self, index: usize) -> EntryId {
        EntryId { conversation: self.pipeline.session.id, message: self.message, block: index as u32 }
    }

    fn add_prose(&mut self, index: usize, text: String, body: fn(String) -> EntryBody) {
        let (entry, feed) = (self.id(index), &self.pipeline.session.shared.feed);
        match self.shown.entry(entry) {
            btree_map::Entry::Occupied(_) => feed.emit(Event::Append { entry, text }),
            btree_map::Entry::Vacant(_) if text.trim().is_empty() => {}
            btree_map::Entry::Vacant(place) => {
                place.insert(Shown::Prose);
                feed.show(entry, body(text));
            }
        }
    }

    fn add_input(&mut self, index: usize, delta: &str) {
        let id = self.id(index);
        let Some(Shown::Call { name, input, card }) = self.shown.get_mut(&id) else { return };
        if input.len() >= INTENT_BYTES {
            return;
        }
        input.push_str(&delta[..delta.floor_char_boundary(INTENT_BYTES)]);
        let Some(so_far) = parse_unfinished(input) else { return };
        let newer = self.pipeline.card(id, name, &so_far);
        if (&newer.tool, &newer.intent) != (&card.tool, &card.intent) {
            **card = newer;
            card.show(CallState::Streaming);
        }
    }

    /// Takes back all that was shown and started, and returns the text.
    fn retract(&mut self) -> String {
        let Self { shown, text, schedule, .. } =
            std::mem::replace(self, Self::new(self.pipeline.clone(), self.message));
        drop(schedule);
        if !shown.is_empty() {
            self.pipeline.session.shared.feed.emit(Event::Retract { entries: shown.into_keys().collect() });
        }
        text
    }
}

/// Reads the start of a shallow JSON object. Where it breaks off inside a key or an escape, the
/// fields before that one will do.
fn parse_unfinished(start: &str) -> Option<Value> {
    let closed = |start: &str| {
        ["", "\"}", "}", "\"}}", "}}"]
            .iter()
            .find_map(|ending| serde_json::from_str(&format!("{start}{ending}")).ok())
    };
    closed(start).or_else(|| closed(&start[..start.rfind("\",")? + 1]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_finished_field_is_read_wherever_the_input_breaks_off() {
        let input = r#"{"file_path": "src/a.rs", "old_string": "say \"海\"\n", "limit": 12}"#;
        for (end, _) in input.char_indices().skip(24) {
            assert_eq!(super::parse_unfinished(&input[..end]).unwrap()["file_path"], "src/a.rs", "{end}");
        }
    }

    #[test]
    fn what_is_read_of_any_unfinished_input_is_the_start_of_what_comes() {
        for mut case in belay_seeded::cases(300) {
            let mut field = || case.text("a¦\"¦\",¦\\¦}¦{¦海¦\n¦\x01¦:", 6);
            let whole = serde_json::json!({"first": field(), "second": field(), "third": field()});
            let input = whole.to_string();
            for (end, _) in input.char_indices() {
                let read = super::parse_unfinished(&input[..end]).unwrap_or_default();
                for (name, start) in read.as_object().into_iter().flatten() {
                    assert!(
                        whole[name].as_str().unwrap().starts_with(start.as_str().unwrap()),
                        "{:?}",
                        &input[..end]
                    );
                }
            }
        }
    }
}
