//! Draws a turn as lines: the model's words on standard output, its calls on standard error.

use std::collections::{BTreeMap, HashSet};
use std::io::IsTerminal;

use belay_protocol::{
    Activity, CallState, CallStatus, Card, ConversationId, Detail, EntryBody, EntryId, Event, LogLine,
    Outcome,
};
use belay_text::shorten;

use crate::terminal::{report, write};

pub struct Printer {
    /// A pipe cannot take text back when a reply fails, so it gets only whole replies.
    streams: bool,
    /// Text not yet written, for each entry of the reply.
    text: BTreeMap<EntryId, String>,
    in_mid_line: bool,
    reported: HashSet<EntryId>,
    /// Their words are for the agent that started them.
    subagents: HashSet<ConversationId>,
}

impl Printer {
    pub fn new() -> Self {
        let streams = std::io::stdout().is_terminal();
        Self {
            streams,
            text: BTreeMap::new(),
            in_mid_line: false,
            reported: HashSet::new(),
            subagents: HashSet::new(),
        }
    }

    pub fn show(&mut self, event: &Event) {
        match event {
            Event::Entry { entry } => match &entry.body {
                EntryBody::Text { text } if !self.subagents.contains(&entry.id.conversation) => {
                    if self.streams {
                        self.end_text();
                    }
                    self.text.insert(entry.id, String::new());
                    self.add_text(entry.id, text);
                }
                EntryBody::Call { card: card @ Card { state: CallState::Done { outcome }, .. } }
                    if self.reported.insert(entry.id) =>
                {
                    self.end_text();
                    report(&describe(card, outcome));
                }
                EntryBody::Compacted { .. } => report("The conversation was compacted."),
                EntryBody::Notice { text } => {
                    self.end_text();
                    report(text);
                }
                _ => {}
            },
            Event::Append { entry, text } => self.add_text(*entry, text),
            Event::Retract { entries } => self.text.retain(|id, _| !entries.contains(id)),
            Event::Conversation { conversation } => {
                self.subagents.extend(conversation.parent.map(|_| conversation.id));
                if let Activity::Retrying { reason, delay_millis, .. } = &conversation.activity {
                    self.end_text();
                    report(&format!("{reason} Trying again in {:.1} s.", f64::from(*delay_millis) / 1000.0));
                }
            }
            _ => {}
        }
    }

    pub fn end_text(&mut self) {
        for text in std::mem::take(&mut self.text).into_values() {
            self.write(&text);
            self.end_line();
        }
        self.end_line();
    }

    fn add_text(&mut self, entry: EntryId, more: &str) {
        match self.text.get_mut(&entry) {
            Some(_) if self.streams => self.write(more),
            Some(text) => text.push_str(more),
            None => {}
        }
    }

    fn write(&mut self, text: &str) {
        if !text.is_empty() {
            write(text);
            self.in_mid_line = !text.ends_with('\n');
        }
    }

    fn end_line(&mut self) {
        if self.in_mid_line {
            self.write("\n");
        }
    }
}

fn describe(card: &Card, outcome: &Outcome) -> String {
    let mark = match outcome.status {
        CallStatus::Succeeded => '✓',
        CallStatus::Failed => '✗',
        CallStatus::Refused | CallStatus::Interrupted => '⊘',
    };
    let one_line = |text: &str| shorten(&text.replace('\n', " ⏎ "), 200);
    let mut lines =
        vec![format!("{mark} {} {}  ({})", card.tool, one_line(&card.intent.target), outcome.summary)];
    match &outcome.detail {
        _ if outcome.status == CallStatus::Succeeded => {}
        Detail::Text { text } => lines.push(one_line(text)),
        Detail::Log { lines: log } => lines.extend(log.iter().filter_map(|line| match line {
            LogLine::Line { text, notable: true, .. } => Some(one_line(text)),
            _ => None,
        })),
        _ => {}
    }
    lines.extend(
        outcome.saved.iter().filter_map(|saved| Some(format!("Full output: {}", saved.path.as_ref()?))),
    );
    lines.join("\n    ")
}
