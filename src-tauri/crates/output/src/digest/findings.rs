//! Chooses which of the kept lines to show in the room there is, and writes them out.

use std::collections::BTreeMap;

use belay_protocol::LogLine;
use belay_text::{Limit, count_of, shorten};

use super::NOTABLE;
use super::rarity::Verdict;
use super::telltales::{STRONG, telltales};
use super::tokens::Tokens;

/// The most lines shown from the start, from the end, and on each side of a finding.
pub const START: u64 = 5;
pub const END: u64 = 20;
pub const BEFORE: u64 = 4;
pub const AFTER: u64 = 10;
const MOST_FINDINGS: usize = 60;
/// How many findings get their context before the others get a line.
const MAIN_FINDINGS: usize = 3;
const LINE_CHARACTERS: usize = 160;
const CARD_LINES: usize = 12;
const CARD_FINDINGS: usize = 6;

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

pub struct Findings {
    lines: BTreeMap<u64, Line>,
    /// The best first, with what each adds to those before it.
    ranked: Vec<(u64, f32)>,
}

/// Line numbers, each with its width in characters.
type Chosen = BTreeMap<u64, usize>;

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
                *score *= 1.0 - 0.4 * likeness(line, other).powi(2);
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

    /// The digest, and how many bytes of the output it shows.
    pub fn text(&self, room: Limit) -> (String, u64) {
        let mut draft = Draft::new(self, room);
        let first = self.first();
        let ending = self.ending();
        let main = &self.ranked[..self.ranked.len().min(MAIN_FINDINGS)];
        // In a small room the order decides what is left out.
        draft.add(ending.iter().take(1).copied(), 1.0);
        draft.add_findings(&main[..main.len().min(1)], 1.0);
        draft.add([first], 1.0);
        draft.add_findings(main, 0.5);
        draft.add(ending.iter().take(4).copied().chain([first + 1]), 0.4);
        for &(number, _) in main {
            draft.add(self.context(number), 0.5);
        }
        let best = main.first().map_or(0.0, |(_, score)| *score);
        let worthy =
            &self.ranked[..self.ranked.partition_point(|(_, score)| *score >= (best * 0.3).min(7.0))];
        draft.add_findings(
            &worthy[..worthy.partition_point(|(_, score)| *score >= (best * 0.45).min(9.0))],
            0.95,
        );
        draft.add(ending.into_iter().filter(|number| self.lines[number].verdict.score >= NOTABLE), 0.9);
        for &(number, _) in worthy.iter().filter(|(number, _)| self.lines[number].verdict.alarming) {
            draft.add(self.context(number), 1.0);
        }
        draft.add_findings(worthy, 1.0);
        draft.add(
            self.lines
                .range(..first + START)
                .filter(|(_, line)| line.verdict.score >= NOTABLE)
                .map(|(number, _)| *number),
            1.0,
        );
        draft.write()
    }

    /// The end and what stands out most from line `from` on, to follow a first page.
    pub fn text_from(&self, from: u64, room: Limit) -> (String, u64) {
        let mut draft = Draft::new(self, room);
        let mut later = self.ranked.clone();
        later.retain(|&(number, score)| number >= from && score >= STRONG);
        draft.add(self.ending().into_iter().take(3).filter(|&number| number >= from), 0.5);
        draft.add_findings(&later[..later.len().min(MAIN_FINDINGS)], 1.0);
        draft.write()
    }

    pub fn card(&self) -> Vec<LogLine> {
        let best = self.ranked.first().map_or(0.0, |(_, score)| *score);
        let notable = self.ranked.iter().take(CARD_FINDINGS).filter(|(_, score)| *score >= best * 0.6);
        let notable: Vec<u64> = notable.map(|(number, _)| *number).collect();
        let mut chosen: Chosen = notable.iter().map(|&number| (number, 2 * LINE_CHARACTERS)).collect();
        for number in self.ending() {
            if chosen.len() < CARD_LINES {
                chosen.entry(number).or_insert(2 * LINE_CHARACTERS);
            }
        }
        let mut card = Vec::new();
        let mut next = self.first();
        for (&number, &width) in &chosen {
            if number > next {
                card.push(LogLine::Gap { count: number - next, similar: self.is_similar_gap(next, number) });
            }
            let text = self.lines[&number].shortened(width).0;
            card.push(LogLine::Line { number, text, notable: notable.contains(&number) });
            next = number + 1;
        }
        card
    }

    fn first(&self) -> u64 {
        self.lines.keys().next().copied().unwrap_or(0)
    }

    fn last(&self) -> u64 {
        self.lines.keys().next_back().copied().unwrap_or(0)
    }

    /// The last lines from the last up, without trailing blank ones or the middles of runs.
    fn ending(&self) -> Vec<u64> {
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
    fn is_similar_gap(&self, from: u64, to: u64) -> bool {
        self.lines[&to].run <= from || self.lines[&to].run_before < from
    }

    /// The lines that belong with a finding, nearest first: one each side, then odd or indented ones.
    fn context(&self, number: u64) -> Vec<u64> {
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

/// From 0 to 1: the share of their words that two lines have in common.
fn likeness(a: &Line, b: &Line) -> f32 {
    let all = (a.words | b.words).count_ones();
    if all == 0 { 1.0 } else { (a.words & b.words).count_ones() as f32 / all as f32 }
}

impl Line {
    /// Keeps the start, and the part that stands out or else the end. Also gives the bytes kept.
    fn shortened(&self, width: usize) -> (String, u64) {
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

/// A choice of lines that always fits its room.
struct Draft<'a> {
    findings: &'a Findings,
    room: Limit,
    width: usize,
    chosen: Chosen,
}

impl<'a> Draft<'a> {
    fn new(findings: &'a Findings, room: Limit) -> Self {
        let width = (room.characters.min(room.tokens).min(room.bytes / 3) / 8).clamp(40, LINE_CHARACTERS);
        Self { findings, room, width, chosen: Chosen::new() }
    }

    /// Adds lines in order while the draft stays within a share of its room.
    fn add(&mut self, numbers: impl IntoIterator<Item = u64>, share: f32) {
        let _ = numbers.into_iter().all(|number| self.try_add(number, self.width, share));
    }

    /// The first few get more width, as a message's end often holds its cause.
    fn add_findings(&mut self, ranked: &[(u64, f32)], share: f32) {
        for (index, &(number, _)) in ranked.iter().enumerate() {
            let _ = (index < MAIN_FINDINGS && self.try_add(number, 2 * self.width, share))
                || self.try_add(number, self.width, share);
        }
    }

    fn try_add(&mut self, number: u64, width: usize, share: f32) -> bool {
        let before = self.chosen.get(&number).copied();
        if before >= Some(width) || !self.findings.lines.contains_key(&number) {
            return true;
        }
        self.chosen.insert(number, width);
        let fits = part_of(self.room, share).holds(&self.write().0);
        match before {
            _ if fits => None,
            Some(before) => self.chosen.insert(number, before),
            None => self.chosen.remove(&number),
        };
        fits
    }

    fn write(&self) -> (String, u64) {
        let (mut all, mut shown, mut next) = (String::new(), 0, None);
        for (&number, &width) in &self.chosen {
            if let Some(next) = next.filter(|&next| next < number) {
                let similar = self.findings.is_similar_gap(next, number);
                let (one, many) = if similar { ("similar line", "similar lines") } else { ("line", "lines") };
                all += &format!("… {}\n", count_of(number - next, one, many));
            }
            let line = &self.findings.lines[&number];
            let (text, bytes) = line.shortened(width);
            all += &format!("{number}: {text}");
            if line.verdict.alike >= 20 && self.findings.ranked.iter().any(|(ranked, _)| *ranked == number) {
                all += &format!(" [1 of {} like it]", line.verdict.alike);
            }
            all.push('\n');
            (shown, next) = (shown + bytes, Some(number + 1));
        }
        (all, shown)
    }
}

pub fn part_of(limit: Limit, share: f32) -> Limit {
    let part = |whole: usize| (whole as f64 * f64::from(share)) as usize;
    Limit { characters: part(limit.characters), tokens: part(limit.tokens), bytes: part(limit.bytes) }
}
