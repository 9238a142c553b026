//! Chooses which findings to show in the room there is, and writes them out.

use std::collections::BTreeMap;

use belay_protocol::LogLine;
use belay_text::{Limit, count_of};

use super::NOTABLE;
use super::findings::{CARD_FINDINGS, CARD_LINES, Findings, START};
use super::telltales::STRONG;

/// How many findings get their context before the others get a line.
const MAIN_FINDINGS: usize = 3;
const LINE_CHARACTERS: usize = 160;

/// Line numbers, each with its width in characters.
type Chosen = BTreeMap<u64, usize>;

impl Findings {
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
