//! Takes in a tool's output as it streams, and gives the model as much as its budget allows.

use std::ops::ControlFlow;
use std::sync::Arc;

use belay_protocol::{LogLine, SavedOutput};
use belay_text::{Limit, shorten};
use regex::Regex;

use crate::excerpt::Excerpt;
use crate::terminal::Terminal;
use crate::{Pager, Secrets, SpillFile, TERMINAL_ROWS};

/// Text is passed on in blocks of about this size, however small the pushes are.
const BLOCK: usize = 1 << 16;
const TAIL_LINE_CHARACTERS: usize = 300;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Captured {
    /// For the model: the whole output, or else a digest or a first page.
    pub text: String,
    /// Present when `text` is not the whole output.
    pub saved: Option<SavedOutput>,
    /// For the card.
    pub lines: Vec<LogLine>,
}

pub struct Capture {
    terminal: Terminal,
    secrets: Arc<Secrets>,
    file: SpillFile,
    /// What has left the screen since the last read.
    unread: Excerpt,
    /// The last lines to leave the screen, for a tail.
    recent: Vec<String>,
    /// What was on the screen at the last read.
    already_read: String,
    watch: Option<Regex>,
    matched: Option<String>,
}

impl Capture {
    pub fn new(limit: Limit, file: SpillFile, secrets: Arc<Secrets>) -> Self {
        Self {
            terminal: Terminal::default(),
            secrets,
            file,
            unread: Excerpt::new(limit),
            recent: Vec::new(),
            already_read: String::new(),
            watch: None,
            matched: None,
        }
    }

    /// Says that this output is read from the top, so over the limit the model gets a first page.
    #[must_use]
    pub fn in_order(mut self) -> Self {
        self.unread.in_order = true;
        self
    }

    /// Raw bytes from a terminal, cut anywhere.
    pub fn push_terminal(&mut self, bytes: &[u8]) {
        // An escape sequence can draw many times its own length.
        for piece in bytes.chunks(BLOCK / 4) {
            self.terminal.push(piece);
            self.settle_if_full();
        }
    }

    /// Text that is kept as it is, but for masks.
    pub fn push_text(&mut self, mut text: &str) {
        self.terminal.flush();
        while !text.is_empty() {
            let (piece, rest) = text.split_at(text.floor_char_boundary(BLOCK));
            self.terminal.screen.append(piece);
            self.settle_if_full();
            text = rest;
        }
    }

    /// The newest lines, with the unfinished one, each shortened. At least a screenful is at hand.
    pub fn tail(&self, count: usize) -> Vec<String> {
        let live = self.live_text();
        let recent = self.recent.iter().rev().cloned();
        let mut lines: Vec<_> = newest_lines(&live).chain(recent).take(count).collect();
        lines.reverse();
        lines
    }

    /// Starts looking for a line that matches, in everything since the last [`Self::take_new`].
    pub fn watch_for(&mut self, pattern: Regex) {
        self.matched = match self.unread.whole() {
            Some(text) => matching_line(&pattern, text),
            None => {
                let look = |_, block: &[u8]| {
                    let line = matching_line(&pattern, &String::from_utf8_lossy(block));
                    line.map_or(ControlFlow::Continue(()), ControlFlow::Break)
                };
                let pager = Pager::open(self.file.path());
                pager.and_then(|mut pager| pager.scan(self.unread.first_line(), look)).ok().flatten()
            }
        };
        self.watch = Some(pattern);
    }

    /// The first line that the watched pattern matched, finished or not. Ask after each push.
    pub fn matched(&mut self) -> Option<&str> {
        if self.matched.is_none() && self.watch.is_some() {
            self.settle(TERMINAL_ROWS.into());
        }
        if let (None, Some(pattern)) = (&self.matched, &self.watch) {
            self.matched = matching_line(pattern, &self.live_text());
        }
        self.matched.as_deref()
    }

    /// What is new since the last call, budgeted on its own. Ends a watch. An unfinished line is
    /// given again once it has changed. All reads share one file, and line numbers go on counting.
    pub fn take_new(&mut self) -> Captured {
        self.settle(0);
        (self.watch, self.matched) = (None, None);
        // A later read may be over the limit, and its line numbers count this one's lines.
        self.unread.save(&mut self.file);
        let next = self.unread.next();
        let live = self.live_text();
        let unread = std::mem::replace(&mut self.unread, next);
        let is_new = !unread.is_empty() || live != self.already_read;
        let captured = unread.finish(if is_new { &live } else { "" }, &self.file);
        self.already_read = live;
        captured
    }

    /// The whole output, or after [`Self::take_new`] the rest of it.
    pub fn finish(mut self) -> Captured {
        self.terminal.flush();
        let rest = self.secrets.mask(self.terminal.screen.visible());
        self.unread.push(&rest, &mut self.file);
        if self.unread.follows_a_read() {
            self.unread.save(&mut self.file);
        }
        self.unread.finish("", &self.file)
    }

    fn live_text(&self) -> String {
        let preview = self.terminal.preview();
        self.secrets.mask_unfinished(preview.as_ref().unwrap_or(&self.terminal.screen).visible()).into_owned()
    }

    fn settle_if_full(&mut self) {
        if self.terminal.screen.text().len() >= BLOCK {
            self.settle(TERMINAL_ROWS.into());
        }
    }

    /// Passes on all but the last `lines` finished lines, which a program may still draw over.
    fn settle(&mut self, lines: usize) {
        let screen = &mut self.terminal.screen;
        let cut = self.secrets.safe_cut(screen.text(), screen.settled(lines));
        let text = self.secrets.mask(&screen.text()[..cut]);
        if let (None, Some(pattern)) = (&self.matched, &self.watch) {
            self.matched = matching_line(pattern, &text);
        }
        // The screen itself has enough lines for a tail, unless they are long or a read took them.
        if lines == 0 || !text.ends_with('\n') {
            let finished = &text[..text.rfind('\n').map_or(0, |at| at + 1)];
            let newest = newest_lines(finished).chain(self.recent.drain(..).rev());
            self.recent = newest.take(TERMINAL_ROWS.into()).collect();
            self.recent.reverse();
        } else {
            self.recent.clear();
        }
        self.unread.push(&text, &mut self.file);
        screen.forget(cut);
    }
}

fn newest_lines(text: &str) -> impl Iterator<Item = String> {
    text.lines().rev().map(|line| shorten(line, TAIL_LINE_CHARACTERS))
}

fn matching_line(pattern: &Regex, text: &str) -> Option<String> {
    text.lines().find(|line| pattern.is_match(line)).map(|line| shorten(line, TAIL_LINE_CHARACTERS))
}
