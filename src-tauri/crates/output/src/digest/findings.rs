//! The kept lines of an output: which stand out most, and which belong with them.

use std::collections::BTreeMap;

use super::NOTABLE;
use super::line::Line;
use super::rarity::Verdict;
use super::telltales::{STRONG, telltales};
use super::tokens::Tokens;

/// The most lines shown from the start, from the end, and on each side of a finding.
pub const START: u64 = 5;
pub const END: u64 = 20;
pub const BEFORE: u64 = 4;
pub const AFTER: u64 = 10;
const MOST_FINDINGS: usize = 60;
pub const CARD_LINES: usize = 12;
pub const CARD_FINDINGS: usize = 6;

pub struct Findings {
    pub(super) lines: BTreeMap<u64, Line>,
    /// The best first, with what each adds to those before it.
    pub(super) ranked: Vec<(u64, f32)>,
}

impl Findings {
    pub fn new(lines: BTreeMap<u64, Line>, candidates: impl Iterator<Item = u64>) -> Self {
        // Trouble tends to take several odd lines in a row.
        let with_company = |number: u64| {
            let line = lines.get(&number)?;
            let near =
                lines.range(number.saturating_sub(2)..=number + 2).filter(|(_, near)| near.run != line.run);
            let company =
                near.map(|(_, near)| near.verdict.score).fold(0.0, f32::max).min(line.verdict.score);
            Some((number, line, line.verdict.score + 0.15 * company))
        };
        let mut rest: Vec<_> = candidates.filter_map(with_company).collect();
        let mut ranked = Vec::new();
        while ranked.len() < MOST_FINDINGS
            && let Some(best) = (0..rest.len()).rev().max_by(|&a, &b| rest[a].2.total_cmp(&rest[b].2))
            && rest[best].2 >= NOTABLE
        {
            let (number, line, score) = rest.remove(best);
            ranked.push((number, score));
            for (other_number, other, score) in &mut rest {
                // One long odd passage must not crowd out the rest of the output.
                *score *= if other_number.abs_diff(number) <= 30 { 0.9 } else { 1.0 };
                *score *= 1.0 - 0.4 * line.likeness(other).powi(2);
                *score *= if other.verdict.reason == line.verdict.reason { 0.98 } else { 1.0 };
            }
        }
        Self { lines, ranked }
    }

    /// For an output that the model gets whole. Only strong telltales count, which costs little.
    pub fn of_short(text: &str, first_line: u64) -> Self {
        let (mut lines, mut ranked, mut tokens) = (BTreeMap::new(), Vec::new(), Tokens::default());
        let count = text.lines().count();
        for (index, text) in text.lines().enumerate() {
            let number = first_line + index as u64;
            let is_finding = ranked.len() < CARD_FINDINGS && {
                tokens.read(shorten_bytes(text));
                telltales(shorten_bytes(text), &tokens.all).any(|telltale| telltale.weight >= STRONG)
            };
            if is_finding {
                ranked.push((number, STRONG));
            }
            if is_finding || index == 0 || index + CARD_LINES >= count {
                let verdict = Verdict { alarming: is_finding, ..Verdict::default() };
                let run = Line { run: number, run_before: u64::MAX, ..Line::default() };
                lines.insert(number, Line { text: text.to_owned(), verdict, ..run });
            }
        }
        Self { lines, ranked }
    }

    pub fn last_lines(&self) -> Vec<&str> {
        self.lines.range(self.last().saturating_sub(END - 1)..).map(|(_, line)| line.text.as_str()).collect()
    }

    pub(super) fn first(&self) -> u64 {
        self.lines.keys().next().copied().unwrap_or(0)
    }

    fn last(&self) -> u64 {
        self.lines.keys().next_back().copied().unwrap_or(0)
    }

    /// The last lines from the last up, without trailing blank ones or the middles of runs.
    pub(super) fn ending(&self) -> Vec<u64> {
        let lines = self.lines.range(self.last().saturating_sub(END - 1)..).rev();
        let mut ending: Vec<u64> =
            lines.skip_while(|(_, line)| line.text.trim().is_empty()).map(|(number, _)| *number).collect();
        let unbroken =
            ending.iter().enumerate().take_while(|(index, number)| **number + *index as u64 == ending[0]);
        ending.truncate(unbroken.count());
        let last = ending.first().copied().unwrap_or(0);
        ending.retain(|&number| number + 1 >= last || !self.repeats(number));
        ending
    }

    /// Whether a line is like both of its neighbours.
    fn repeats(&self, number: u64) -> bool {
        let next_run = self.lines.get(&(number + 1)).map(|next| next.run);
        self.lines
            .get(&number)
            .is_some_and(|line| line.run < number && next_run.is_none_or(|run| run == line.run))
    }

    /// Whether the lines `from..to` are all like the line on one side of them.
    pub(super) fn is_similar_gap(&self, from: u64, to: u64) -> bool {
        self.lines[&to].run <= from || self.lines[&to].run_before < from
    }

    /// The lines that belong with a finding, nearest first: one each side, then odd or indented ones.
    pub(super) fn context(&self, number: u64) -> Vec<u64> {
        let indent = |line: &Line| line.text.len() - line.text.trim_start().len();
        let finding = &self.lines[&number];
        let mut context = Vec::new();
        for (direction, reach) in [(1, AFTER), (-1, BEFORE)] {
            let (mut plain, mut passed) = (0, Vec::new());
            for distance in 1..=reach {
                let near = number.saturating_add_signed(direction * distance as i64);
                let Some(line) = self.lines.get(&near).filter(|_| plain < 3) else { break };
                let continues = direction == 1 && distance <= 4 && indent(line) > indent(finding);
                let belongs = line.verdict.score >= NOTABLE || (continues && plain == 0) || distance == 1;
                passed.push((distance, near));
                if belongs && !line.text.trim().is_empty() {
                    context.append(&mut passed);
                    plain = 0;
                } else {
                    plain += 1;
                }
            }
        }
        context.sort_by_key(|(distance, _)| *distance);
        context.into_iter().map(|(_, near)| near).collect()
    }
}

fn shorten_bytes(text: &str) -> &str {
    &text[..text.floor_char_boundary(super::LINE_START_BYTES)]
}
