//! Tools for a model without tool calling: schemas go into the system prompt, and calls are read
//! from tags in its text.

use std::borrow::Cow;

use serde_json::Value;

use crate::draft::{Draft, Finished};
use crate::failure::Failure;
use crate::history::{History, Outcome, Part, Said, Turn, images_of};
use crate::json_end::JsonEnd;
use crate::{Stop, StreamEvent};

const OPEN: &str = "<tool_call";
const CLOSE: &str = "</tool_call>";
const RESULT: &str = "<tool_result";
/// Past this many bytes, what began like a tag is prose.
const LONGEST_TAG: usize = 200;

const INSTRUCTIONS: &str = "# Tools
To call a tool, write its input as one JSON object between these tags:
<tool_call name=\"ToolName\">
{\"field\": \"value\"}
</tool_call>
You may write several calls. Then stop: the results come in the next message, in <tool_result> tags. \
Write these tags only to make a call.";

pub fn as_text(History { mut system, tools, turns, .. }: History) -> History {
    if !tools.is_empty() {
        let described = tools
            .iter()
            .map(|tool| format!("\n\n## {}\n{}\nInput: {}", tool.name, tool.description, tool.schema));
        system = format!("{system}\n\n{INSTRUCTIONS}{}", described.collect::<String>()).into();
    }
    let turns = turns.into_iter().map(|turn| match turn {
        Turn::User(parts) => Turn::User(parts),
        Turn::Model(said) => Turn::Model(said.into_iter().filter_map(said_as_text).collect()),
        Turn::Results(outcomes) => Turn::User(outcomes.iter().flat_map(outcome_as_text).collect()),
    });
    History { system, tools: &[], deferred: &[], turns: turns.collect() }
}

fn said_as_text(said: Said) -> Option<Said> {
    let text = match said {
        Said::Text { text, .. } => text,
        Said::Thinking { .. } => return None,
        Said::Call(call) => format!("{OPEN} name=\"{}\">\n{}\n{CLOSE}", call.name, call.input.get()).into(),
    };
    Some(Said::Text { text, raw: None })
}

fn outcome_as_text<'a>(outcome: &Outcome<'a>) -> Vec<Part<'a>> {
    [Part::Text(Cow::Owned(tagged(outcome)))]
        .into_iter()
        .chain(images_of(&outcome.parts).map(Part::Image))
        .collect()
}

/// A result's text, for a message from the person's side.
pub fn tagged(outcome: &Outcome) -> String {
    // Output must not be able to close its own tag and go on as the person.
    let text = outcome.text().replace("</tool_result", "<\\/tool_result");
    format!("{RESULT} name={:?}>\n{text}\n</tool_result>", outcome.name)
}

/// Takes the events of a wire, and writes a reply in which the tags have become calls.
pub struct TagReader<'a> {
    draft: Draft<'a>,
    state: State,
    /// The end of the text so far, which may be the start of a tag.
    held: String,
    called: bool,
}

enum State {
    Prose,
    /// After `OPEN`, until its `>`.
    Tag,
    /// `index` is absent in the form that many models are trained on, which has the name inside
    /// the JSON. That is gathered in `unnamed`.
    Input {
        index: Option<usize>,
        unnamed: String,
        json: JsonEnd,
    },
    /// The model has begun to make up a result, and nothing from there on counts.
    Inventing,
}

impl<'a> TagReader<'a> {
    pub fn new(draft: Draft<'a>) -> Self {
        Self { draft, state: State::Prose, held: String::new(), called: false }
    }

    pub fn take(&mut self, event: StreamEvent) {
        match event {
            StreamEvent::Text { delta, .. } => {
                let mut ready = String::new();
                delta.chars().for_each(|character| self.step(character, &mut ready));
                self.release(&mut ready);
            }
            StreamEvent::Thinking { delta, .. } => {
                let index = self.draft.thinking();
                self.draft.push(index, &delta);
            }
            // A server may read the tags itself.
            StreamEvent::CallComplete { call, .. } => self.whole_call(&call.name, &call.input),
            _ => {}
        }
    }

    /// `ready` gathers what is known to be no tag, so that one delta in is about one delta out.
    fn step(&mut self, character: char, ready: &mut String) {
        if character == '<' {
            ready.push_str(&std::mem::take(&mut self.held));
            if let State::Tag = self.state {
                self.state = State::Prose;
            }
        }
        self.held.push(character);
        let held = self.held.as_str();
        match &mut self.state {
            State::Prose if held == OPEN => return self.state = State::Tag,
            State::Prose if held == RESULT && self.called => {
                self.release(ready);
                return self.state = State::Inventing;
            }
            State::Prose if OPEN.starts_with(held) || RESULT.starts_with(held) => return,
            State::Prose | State::Inventing => {}
            State::Tag if character != '>' && held.len() < LONGEST_TAG => return,
            State::Tag => match name_in(held).map(str::to_owned) {
                Some(name) => {
                    self.release(ready);
                    self.held.clear();
                    let index = (!name.is_empty()).then(|| self.draft.open_call("", &name));
                    return self.state =
                        State::Input { index, unnamed: String::new(), json: JsonEnd::default() };
                }
                None => self.state = State::Prose,
            },
            State::Input { .. } if held == CLOSE => {
                self.held.clear();
                self.release(ready);
                return self.end_call(CLOSE);
            }
            State::Input { json, .. } if !json.in_string() && CLOSE.starts_with(held) => return,
            State::Input { json, .. } => _ = json.closes(character),
        }
        ready.push_str(&self.held);
        self.held.clear();
    }

    fn release(&mut self, ready: &mut String) {
        match &mut self.state {
            // The line breaks between calls are no text of their own.
            State::Prose | State::Tag if self.draft.ends_with_call() => self.draft.say(ready.trim_start()),
            State::Prose | State::Tag => self.draft.say(ready),
            State::Input { index: Some(index), .. } => self.draft.push(*index, ready),
            State::Input { index: None, unnamed, .. } => unnamed.push_str(ready),
            State::Inventing => {}
        }
        ready.clear();
    }

    fn end_call(&mut self, closing: &str) {
        match std::mem::replace(&mut self.state, State::Prose) {
            State::Input { index: Some(index), .. } => {
                self.draft.close(index);
                self.called = true;
            }
            State::Input { index: None, unnamed, .. } => {
                let call: Value = serde_json::from_str(&unnamed).unwrap_or_default();
                match call["name"].as_str() {
                    Some(name) => {
                        let input = call.get("arguments").or(call.get("parameters"));
                        self.whole_call(name, &input.map(crate::wire::json_text).unwrap_or_default());
                    }
                    None => self.draft.say(&format!("{OPEN}>{unnamed}{closing}")),
                }
            }
            _ => {}
        }
    }

    fn whole_call(&mut self, name: &str, input: &str) {
        let index = self.draft.open_call("", name);
        self.draft.push(index, input);
        self.draft.close(index);
        self.called = true;
    }

    pub fn finish(mut self, untagged: Finished) -> Result<Finished, Failure> {
        let mut held = std::mem::take(&mut self.held);
        if !matches!(self.state, State::Input { .. }) {
            self.release(&mut held);
        } else if matches!(untagged.stop, Stop::EndTurn | Stop::ToolUse) {
            // Models often stop without the closing tag.
            self.end_call(&held);
        }
        self.draft.usage = untagged.usage;
        self.draft.finish(untagged.stop)
    }
}

/// The name in `<tool_call name="Read">`, an empty one for `<tool_call>`, and none for other text.
fn name_in(tag: &str) -> Option<&str> {
    match tag.strip_prefix(OPEN)?.strip_suffix('>')?.trim() {
        "" => Some(""),
        attribute => Some(
            attribute.strip_prefix("name")?.trim_start().strip_prefix('=')?.trim().trim_matches(['"', '\'']),
        ),
    }
}
