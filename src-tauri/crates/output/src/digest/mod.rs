//! Finds the lines that matter in an output of any size, while it streams.
//!
//! Lines gather in a window. When it is full they are learned from, then judged, and the best are
//! kept with their neighbours. At the end the kept lines are judged again, against the whole output.

mod findings;
mod in_order;
mod layout;
mod line;
mod rarity;
mod table;
mod telltales;
mod tokens;

use std::collections::{BTreeMap, HashMap};

pub use findings::Findings;
use findings::{AFTER, BEFORE, END, START};
pub use in_order::reads_in_order;
pub use layout::part_of;
use line::Line;
use rarity::Rarity;
use tokens::{Kind, Tokens};

const WINDOW_BYTES: usize = 1 << 20;
const WINDOW_LINES: usize = 1 << 15;
/// Of a long line only the two ends are studied, and the first mention of trouble between them.
const LINE_START_BYTES: usize = 900;
const LINE_END_BYTES: usize = 200;
const MENTION_BYTES: usize = 240;
const SEAM: &str = "…";
const CANDIDATES: usize = 300;
const CANDIDATES_PER_TEMPLATE: usize = 6;
/// A line that scores less is ordinary.
const NOTABLE: f32 = 4.5;

#[derive(Default)]
pub struct Digest {
    /// The number of the window's first line.
    first_line: u64,
    window: String,
    /// Where each line of the window ends, and how many bytes were cut from its middle.
    ends: Vec<(usize, u64)>,
    cut_from_unfinished: u64,
    /// The length of the mention kept from the middle of the unfinished line.
    mention: usize,
    rarity: Option<Rarity>,
    tokens: Tokens,
    /// The template of the last line studied, and the line at which its run began.
    run: (u64, u64),
    kept: BTreeMap<u64, Line>,
    candidates: Vec<Candidate>,
}

struct Candidate {
    number: u64,
    score: f32,
    template: u64,
}

impl Digest {
    pub fn new(first_line: u64) -> Self {
        Self { first_line, ..Self::default() }
    }

    pub fn push(&mut self, text: &str) {
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
            self.extend_line(&text[start..end]);
            self.end_line();
            start = end + 1;
        }
        self.extend_line(&text[start..]);
    }

    pub fn finish(mut self) -> Findings {
        if self.window.len() > self.start_of(self.ends.len()) {
            self.end_line();
        }
        self.study_window();
        self.prune();
        if let Some(rarity) = &self.rarity {
            for (&number, line) in &mut self.kept {
                self.tokens.read(&line.text);
                line.verdict = rarity.judge(number, &line.text, &self.tokens);
                let words = self.tokens.all.iter().filter(|token| token.kind == Kind::Word);
                line.words = words.fold(0, |words, word| words | 1 << (word.hash % 128));
            }
        }
        Findings::new(self.kept, self.candidates.iter().map(|candidate| candidate.number))
    }

    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before].0)
    }

    fn extend_line(&mut self, text: &str) {
        self.window.push_str(text);
        let start = self.start_of(self.ends.len());
        let head = start + LINE_START_BYTES;
        if self.window.len() <= head + self.mention + LINE_END_BYTES + MENTION_BYTES {
            return;
        }
        let from = self.window.floor_char_boundary(head) + self.mention;
        let to = self.window.floor_char_boundary(self.window.len() - LINE_END_BYTES);
        let middle = &self.window[from..to];
        let mut kept = String::new();
        if self.mention == 0
            && let Some(at) = telltales::first_mention(middle)
        {
            let mention = &middle[middle.floor_char_boundary(at.saturating_sub(MENTION_BYTES / 4))..];
            kept =
                format!("{SEAM}{}", &mention[..mention.floor_char_boundary(MENTION_BYTES - 2 * SEAM.len())]);
            self.mention = kept.len();
        }
        kept += SEAM;
        self.cut_from_unfinished += middle.len().saturating_sub(kept.len()) as u64;
        self.window.replace_range(from..to, &kept);
    }

    fn end_line(&mut self) {
        self.mention = 0;
        self.ends.push((self.window.len(), std::mem::take(&mut self.cut_from_unfinished)));
        if self.window.len() >= WINDOW_BYTES || self.ends.len() >= WINDOW_LINES {
            self.study_window();
        }
    }

    fn study_window(&mut self) {
        let count = self.ends.len();
        let size = if count >= WINDOW_LINES { WINDOW_BYTES } else { self.window.len() };
        let mut rarity = self.rarity.take().unwrap_or_else(|| Rarity::new(size));
        let mut all_kept = std::mem::take(&mut self.kept);
        let text = |index: usize| &self.window[self.start_of(index)..self.ends[index].0];
        let number = |index: usize| self.first_line + index as u64;
        let mut tokens = Tokens::default();

        let (mut run, mut studied) = (self.run, Vec::new());
        let mut runs = Vec::with_capacity(count + 1);
        runs.push(run.1);
        for index in 0..count {
            tokens.read(text(index));
            if tokens.template != run.0 {
                run = (tokens.template, number(index));
            }
            runs.push(run.1);
            if rarity.learn(number(index), text(index), &tokens) && !text(index).trim_start().is_empty() {
                studied.push(index);
            }
        }

        let judged = studied.into_iter().filter_map(|index| {
            tokens.read(text(index));
            let score = rarity.judge(number(index), text(index), &tokens).score;
            (score >= NOTABLE).then(|| Candidate { number: number(index), score, template: tokens.template })
        });
        let found = best(judged.collect());

        // The window's own ends may be the output's, or the context of a line in the next or last window.
        let around = found.iter().map(|found| found.number.saturating_sub(BEFORE)..found.number + AFTER + 1);
        let ends =
            [number(0)..number(0) + START.max(AFTER), number(count).saturating_sub(END)..number(count)];
        for kept in around.chain(ends).flatten().filter(|kept| (number(0)..number(count)).contains(kept)) {
            let index = (kept - self.first_line) as usize;
            let line = Line {
                text: text(index).to_owned(),
                cut: self.ends[index].1,
                run: runs[index + 1],
                run_before: runs[index],
                ..Line::default()
            };
            all_kept.insert(kept, line);
        }
        self.candidates.extend(found);
        (self.run, self.rarity, self.kept) = (run, Some(rarity), all_kept);
        self.first_line += count as u64;
        self.window.clear();
        self.ends.clear();
        if self.candidates.len() > 3 * CANDIDATES || self.kept.len() > 30 * CANDIDATES {
            self.prune();
        }
    }

    /// Judges the candidates by all that is known now, and lets go of the lesser ones.
    fn prune(&mut self) {
        let Some(rarity) = &self.rarity else { return };
        for candidate in &mut self.candidates {
            let text = self.kept.get(&candidate.number).map_or("", |line| &line.text);
            self.tokens.read(text);
            candidate.score = rarity.judge(candidate.number, text, &self.tokens).score;
        }
        self.candidates.retain(|candidate| candidate.score >= NOTABLE);
        self.candidates = best(std::mem::take(&mut self.candidates));
        let start_end = self.kept.keys().next().map_or(0, |first| first + START);
        self.kept.retain(|&number, _| {
            let next = self.candidates.partition_point(|candidate| candidate.number + AFTER < number);
            let is_near =
                self.candidates.get(next).is_some_and(|candidate| candidate.number <= number + BEFORE);
            is_near || number < start_end || number + END >= self.first_line
        });
    }
}

/// The highest scores, only a few of one template, in the order of the output.
fn best(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut taken = HashMap::<u64, usize>::new();
    let has_room = |candidate: &Candidate| {
        let count = taken.entry(candidate.template).or_default();
        *count += 1;
        *count <= CANDIDATES_PER_TEMPLATE
    };
    let mut best: Vec<_> = candidates.into_iter().filter(has_room).take(CANDIDATES).collect();
    best.sort_by_key(|candidate| candidate.number);
    best
}
