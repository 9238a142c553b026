//! Fills in a body, in one pass: what an argument holds is never a placeholder or a command.

use std::sync::LazyLock;

use belay_protocol::ConversationId;
use regex::{Captures, Regex};

use super::Playbook;
use crate::Project;

static COMMAND: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?ms)^```![ \t]*\n(?<block>.*?)^```[ \t]*$|(?:^|(?<space>[ \t]))!`(?<line>[^`\n]+)`")
});
static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\\?\$(\{CLAUDE_[A-Z_]+\}|ARGUMENTS\[[0-9]+\]|[0-9]+|[A-Za-z_][A-Za-z_0-9]*)"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the patterns are fixed, and tested")
}

pub enum Piece {
    Text(String),
    /// Stands for its output.
    Command(String),
}

impl Playbook {
    pub fn fill_in(&self, arguments: &str, project: &Project, conversation: ConversationId) -> Vec<Piece> {
        // Plain words such as "don't" are no shell syntax.
        let words = shell_words::split(arguments)
            .unwrap_or_else(|_| arguments.split_whitespace().map(String::from).collect());
        let argument = |name: &str| {
            if let Some(index) = self.argument_names.iter().position(|declared| declared == name) {
                return Some(words.get(index).cloned().unwrap_or_default());
            }
            match name.trim_start_matches("ARGUMENTS[").trim_end_matches(']').parse::<usize>() {
                Ok(index) => words.get(index).cloned(),
                Err(_) => (name == "ARGUMENTS").then(|| arguments.to_owned()),
            }
        };
        let fact = |name: &str| match name {
            "{CLAUDE_SKILL_DIR}" => Some(self.folder().display().to_string()),
            "{CLAUDE_PROJECT_DIR}" => Some(project.path.display().to_string()),
            "{CLAUDE_SESSION_ID}" => Some(conversation.to_string()),
            _ => None,
        };
        let mut used_arguments = false;
        let mut fill = |text: &str| {
            let value_of = |found: &Captures| {
                let (whole, name) = (&found[0], &found[1]);
                let value = argument(name).or_else(|| fact(name));
                if let Some(escaped) = whole.strip_prefix('\\') {
                    let is_placeholder =
                        value.is_some() || name.starts_with(|first: char| first.is_ascii_digit());
                    return if is_placeholder { escaped } else { whole }.to_owned();
                }
                used_arguments |= argument(name).is_some();
                value.unwrap_or_else(|| whole.to_owned())
            };
            PLACEHOLDER.replace_all(text, value_of).into_owned()
        };

        let (mut pieces, mut done) = (Vec::new(), 0);
        for found in COMMAND.captures_iter(&self.body) {
            let whole = found.get_match();
            let start = found.name("space").map_or(whole.start(), |space| space.end());
            let command = found.name("block").or(found.name("line")).map_or("", |command| command.as_str());
            pieces.extend([Piece::Text(fill(&self.body[done..start])), Piece::Command(fill(command.trim()))]);
            done = whole.end();
        }
        pieces.push(Piece::Text(fill(&self.body[done..])));
        if !used_arguments && !arguments.is_empty() {
            pieces.push(Piece::Text(format!("\n\nARGUMENTS: {arguments}")));
        }
        pieces
    }
}
