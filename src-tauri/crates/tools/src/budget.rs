//! How much of a result the model gets. A result is budgeted before it is first sent, never after.

use std::collections::BTreeMap;

use belay_output::Capture;
use belay_protocol::{LogLine, SavedOutput};
use belay_text::Limit;
use serde::Deserialize;

use crate::{AnyTool, Body, Context, ResultLimit};

/// The `budgets` section of the settings.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct Budgets {
    pub result_characters: usize,
    /// By tool name, in place of `result_characters` and of the tool's own limit.
    pub tool_characters: BTreeMap<String, usize>,
    pub message_characters: usize,
    pub ceiling_tokens: usize,
    pub ceiling_bytes: usize,
    pub read_tokens: usize,
    pub summary_characters: usize,
}

impl Default for Budgets {
    fn default() -> Self {
        Self {
            result_characters: 50_000,
            tool_characters: BTreeMap::new(),
            message_characters: 200_000,
            ceiling_tokens: 100_000,
            ceiling_bytes: 400_000,
            read_tokens: 25_000,
            summary_characters: 50,
        }
    }
}

impl Budgets {
    /// All results of one message take at most a third of the model's context.
    pub fn for_message(&self, context_tokens: usize) -> Limit {
        Limit {
            characters: self.message_characters,
            tokens: self.ceiling_tokens.min(context_tokens.div_ceil(3)),
            bytes: self.ceiling_bytes,
        }
    }

    /// One result takes at most a sixth.
    pub fn for_result(&self, tool: Option<&dyn AnyTool>, context_tokens: usize) -> Limit {
        let chosen = tool.and_then(|tool| self.tool_characters.get(tool.name()).copied());
        let (characters, tokens) = match tool.map_or(ResultLimit::General, AnyTool::result_limit) {
            ResultLimit::General => (self.result_characters, usize::MAX),
            ResultLimit::Characters(own) => (own.min(self.result_characters), usize::MAX),
            ResultLimit::FileLines => (usize::MAX, self.read_tokens),
        };
        let own = Limit {
            characters: chosen.unwrap_or(characters),
            tokens: tokens.min(context_tokens / 6),
            bytes: usize::MAX,
        };
        own.min(self.for_message(context_tokens))
    }
}

/// A result's text, masked and within its budget.
pub struct Budgeted {
    text: String,
    footer: String,
    cut: Cut,
    pub saved: Option<SavedOutput>,
    /// The lines that the card should show.
    pub lines: Vec<LogLine>,
}

#[derive(Clone, Copy)]
enum Cut {
    Digest,
    FirstPage,
    AtLine { first_line: u64 },
}

impl Budgeted {
    pub fn new(body: Body, context: &Context) -> Self {
        let mask = |text: &str| context.secrets.mask(text).into_owned();
        let whole = |text: String, footer: &str, cut| {
            let mut whole =
                Self { text: mask(&text), footer: mask(footer), cut, saved: None, lines: Vec::new() };
            if !context.limit.holds(&whole.text()) {
                whole.cut_to(context.limit, context);
            }
            whole
        };
        match body {
            Body::Text(text) => whole(text, "", Cut::Digest),
            Body::Ordered(text) => whole(text, "", Cut::FirstPage),
            Body::FileLines { text, first_line, footer } => whole(text, &footer, Cut::AtLine { first_line }),
            Body::Captured { captured, footer } if captured.saved.is_none() => {
                let mut budgeted = whole(captured.text, &footer, Cut::Digest);
                if budgeted.saved.is_none() {
                    budgeted.lines = captured.lines;
                }
                budgeted
            }
            Body::Captured { captured, footer } => Self {
                text: captured.text,
                footer: mask(&footer),
                cut: Cut::FirstPage,
                saved: captured.saved,
                lines: captured.lines,
            },
        }
    }

    /// Adds something that the model must hear, however the text is cut.
    pub fn add_footer(&mut self, footer: &str) {
        self.footer = join_lines(&self.footer, footer);
    }

    /// Nothing was cut from the tool's text, and nothing added.
    pub fn is_untouched(&self) -> bool {
        self.saved.is_none() && self.footer.is_empty()
    }

    pub fn text(&self) -> String {
        join_lines(&self.text, &self.footer)
    }

    fn cut_to(&mut self, limit: Limit, context: &Context) {
        if let Cut::AtLine { first_line } = self.cut {
            return self.cut_at_line(limit, first_line);
        }
        // A preview that is cut again goes to a file of its own, and leaves the full output be.
        let suffix = if self.saved.is_some() { "-preview" } else { "" };
        let mut capture =
            Capture::new(limit.after(&self.footer), context.spill_file(suffix), context.secrets.clone());
        if let Cut::FirstPage = self.cut {
            capture = capture.in_order();
        }
        capture.push_text(&self.text);
        let captured = capture.finish();
        self.text = captured.text;
        self.cut = Cut::FirstPage;
        if self.saved.is_none() {
            (self.saved, self.lines) = (captured.saved, captured.lines);
        }
    }

    fn cut_at_line(&mut self, limit: Limit, first_line: u64) {
        let footer = |next: u64| format!("[Cut to fit the budget. Continue with offset={next}.]");
        let head = limit.after(&footer(u64::MAX)).head(&self.text);
        self.text.truncate(head.rfind('\n').map_or(0, |newline| newline + 1));
        self.footer = footer(first_line + self.text.lines().count() as u64);
    }
}

fn join_lines(first: &str, second: &str) -> String {
    let needs_break = !first.is_empty() && !second.is_empty() && !first.ends_with('\n');
    [first, if needs_break { "\n" } else { "" }, second].concat()
}

/// Cuts the largest results first, until all of one message fit. Returns which were cut.
pub fn fit_message(results: &mut [(&mut Budgeted, &Context)], limit: Limit) -> Vec<usize> {
    let count = results.len().max(1);
    let share = Limit {
        characters: limit.characters / count,
        tokens: limit.tokens / count,
        bytes: limit.bytes / count,
    };
    let mut texts: Vec<String> = results.iter().map(|(result, _)| result.text()).collect();
    let mut largest_first: Vec<usize> = (0..results.len()).collect();
    largest_first.sort_by_key(|&index| std::cmp::Reverse(texts[index].len()));

    let mut cut = Vec::new();
    for index in largest_first {
        let others = texts.iter().enumerate().filter(|(other, _)| *other != index);
        let left = others.fold(limit, |left, (_, text)| left.after(text));
        if left.holds(&texts[index]) {
            break;
        }
        let allowed = Limit {
            characters: left.characters.max(share.characters),
            tokens: left.tokens.max(share.tokens),
            bytes: left.bytes.max(share.bytes),
        };
        if !allowed.holds(&texts[index]) {
            let (result, context) = &mut results[index];
            result.cut_to(allowed, context);
            texts[index] = result.text();
            cut.push(index);
        }
    }
    cut
}
