//! Keeps the start and the end of a long output.

use std::collections::VecDeque;

use belay_protocol::LogLine;
use belay_text::{Limit, shorten};

const KEPT: usize = 8;

pub fn reads_in_order(start: &str, _end: &str) -> bool {
    start.starts_with("diff --git")
}

pub struct Digest {
    number: u64,
    line: String,
    kept: VecDeque<(u64, String)>,
}

pub struct Findings(VecDeque<(u64, String)>);

impl Digest {
    pub fn new(first_line: u64) -> Self {
        Self { number: first_line, line: String::new(), kept: VecDeque::new() }
    }

    pub fn push(&mut self, text: &str) {
        for piece in text.split_inclusive('\n') {
            if self.line.len() < 1000 {
                self.line.push_str(piece);
            }
            if piece.ends_with('\n') {
                self.end_line();
            }
        }
    }

    fn end_line(&mut self) {
        self.kept.push_back((self.number, shorten(std::mem::take(&mut self.line).trim_end(), 200)));
        self.number += 1;
        if self.kept.len() > 2 * KEPT {
            self.kept.remove(KEPT / 2);
        }
    }

    pub fn finish(mut self) -> Findings {
        if !self.line.is_empty() {
            self.end_line();
        }
        Findings(self.kept)
    }
}

impl Findings {
    pub fn last_lines(&self) -> String {
        self.0.back().map(|(_, text)| text.clone()).unwrap_or_default()
    }

    pub fn text(&self, room: Limit) -> (String, u64) {
        self.text_from(0, room)
    }

    pub fn text_from(&self, first: u64, room: Limit) -> (String, u64) {
        let (mut all, mut shown) = (String::new(), 0);
        for (number, text) in self.0.iter().rev().filter(|(number, _)| *number >= first) {
            let more = format!("{number}: {text}\n{all}");
            if room.holds(&more) {
                (all, shown) = (more, shown + text.len() as u64 + 1);
            }
        }
        (all, shown)
    }

    pub fn card(&self) -> Vec<LogLine> {
        let line = |(number, text): &(u64, String)| LogLine::Line {
            number: *number,
            text: text.clone(),
            notable: false,
        };
        self.0.iter().map(line).collect()
    }
}
