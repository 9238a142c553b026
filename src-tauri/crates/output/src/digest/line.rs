//! One kept line.

use belay_text::shorten;

use super::NOTABLE;
use super::rarity::Verdict;

#[derive(Default)]
pub struct Line {
    pub text: String,
    /// Bytes missing from the middle of `text`.
    pub cut: u64,
    /// Where the run of similar lines that holds this one began, and the same for the line before.
    pub run: u64,
    pub run_before: u64,
    pub verdict: Verdict,
    /// One bit for each word, to see how alike two lines are.
    pub words: u128,
}

impl Line {
    /// From 0 to 1: the share of their words that two lines have in common.
    pub fn likeness(&self, other: &Line) -> f32 {
        let all = (self.words | other.words).count_ones();
        if all == 0 { 1.0 } else { (self.words & other.words).count_ones() as f32 / all as f32 }
    }

    /// Keeps the start, and the part that stands out or else the end. Also gives the bytes kept.
    pub fn shortened(&self, width: usize) -> (String, u64) {
        let text = self.text.trim_end();
        if self.cut == 0 && text.chars().nth(width).is_none() {
            return (text.to_owned(), self.text.len() as u64 + 1);
        }
        let is_focus_far = self.verdict.focus > width / 2 && self.verdict.score >= NOTABLE;
        let start = shorten(text, if is_focus_far { width / 3 } else { width * 2 / 3 });
        let room = width - start.chars().count();
        let end = text.char_indices().rev().take(room).last().map_or(0, |(at, _)| at);
        let from = if is_focus_far { end.min(self.verdict.focus.saturating_sub(room / 4)) } else { end };
        if self.cut == 0 && from < start.len() + 20 {
            let text = shorten(text, width + 20);
            let kept = text.trim_end_matches('…').len() as u64;
            return (text, kept + 1);
        }
        let rest = shorten(&text[text.floor_char_boundary(from.max(start.len() - 1))..], room);
        let kept = (start.len() + rest.len() - '…'.len_utf8() * (1 + usize::from(from < end))) as u64;
        let left_out = (self.text.len() as u64 + self.cut).saturating_sub(kept);
        (format!("{start}[{left_out} bytes]…{rest}"), kept + 1)
    }
}
