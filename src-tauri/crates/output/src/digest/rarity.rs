//! Learns what is usual in one output, and says how far a line departs from it.
//!
//! A line is a set of values in slots: the third word of lines with such punctuation, or whatever
//! follows `status=`. A value's surprise is `log2(mean count of a value in its slot / its count)`.
//! So the one `stale` among 40,000 `ok` scores 14 bits, and a hash among other hashes scores none.

use super::table::{Table, mix};
use super::telltales::{STRONG, telltales};
use super::tokens::{Kind, Token, Tokens};

/// Up to here every line is studied. After it, only lines that show something new.
const STUDIED_BYTES: u64 = 6 << 20;
const STUDIED_LINES_PER_TEMPLATE: u32 = 512;
/// Some familiar lines are still counted, or a growing counter would come to look like an outlier.
const SAMPLED_ONE_IN: u64 = 32;
const TRACKED_TOKENS: usize = 16;
/// Slots of the whole output: the punctuation of its lines, and its words.
const STRUCTURES: u64 = 0x1234_5679_9abc_def1;
const VOCABULARY: u64 = 0x0fed_cba9_8765_4322;

#[derive(Clone, Copy, Default)]
struct Slot {
    distinct: u32,
    words: u32,
    numbers: u32,
    negatives: u32,
    sum: f64,
    squares: f64,
}

/// For each token of a template, one bit for each value and each order of magnitude seen there.
#[derive(Clone, Copy, Default)]
struct Seen {
    values: [u64; TRACKED_TOKENS],
    magnitudes: [u32; TRACKED_TOKENS],
}

pub struct Rarity {
    slots: Table<Slot>,
    values: Table<()>,
    templates: Table<Seen>,
    /// With the first line that held each.
    telltales: Table<u64>,
    bytes: u64,
}

#[derive(Clone, Copy, Default)]
pub struct Verdict {
    /// Roughly bits of surprise, plus the weight of telltale words.
    pub score: f32,
    /// What stands out most, so that many lines that are odd in the same way can take turns.
    pub reason: u64,
    /// Where in the line that is.
    pub focus: usize,
    /// Lines with the same words, unless this one stands out by a number or a name.
    pub alike: u32,
    pub alarming: bool,
}

impl Rarity {
    /// Sized for an output of about `bytes`, up to 8 MB of tables.
    pub fn new(bytes: usize) -> Self {
        let bytes = bytes.clamp(1 << 14, 1 << 20);
        Self {
            slots: Table::new(bytes / 16),
            values: Table::new(bytes / 2),
            templates: Table::new(bytes / 128),
            telltales: Table::new(2048),
            bytes: 0,
        }
    }

    /// Returns whether the line was studied, and so is worth judging.
    pub fn learn(&mut self, number: u64, line: &str, tokens: &Tokens) -> bool {
        self.bytes += line.len() as u64 + 16;
        let is_skimmed = self.is_familiar(tokens) && self.bytes > STUDIED_BYTES;
        if is_skimmed && !mix(number, 0).is_multiple_of(SAMPLED_ONE_IN) {
            return false;
        }
        self.see(STRUCTURES, tokens.structure);
        for (index, token) in tokens.all.iter().enumerate() {
            for slot in slots_of(tokens, index) {
                let slot = self.see(slot, token.hash);
                slot.words += u32::from(token.kind == Kind::Word);
                if token.kind == Kind::Number {
                    slot.numbers += 1;
                    slot.negatives += u32::from(token.number < 0.0);
                    slot.sum += f64::from(token.number);
                    slot.squares += f64::from(token.number).powi(2);
                }
            }
            if is_prose(token) {
                self.see(VOCABULARY, token.hash);
            }
        }
        for telltale in telltales(line, &tokens.all) {
            let entry = self.telltales.see(telltale.key);
            if entry.count == 1 {
                entry.value = number;
            }
        }
        !is_skimmed
    }

    fn is_familiar(&mut self, tokens: &Tokens) -> bool {
        let template = self.templates.see(tokens.template);
        let mut is_new = false;
        for (index, token) in tokens.all.iter().enumerate() {
            let value = 1 << (token.hash % 64);
            let magnitude = 1 << if token.number < 0.0 { 31 } else { (token.number.to_bits() >> 23) % 31 };
            let values = &mut template.value.values[index % TRACKED_TOKENS];
            let magnitudes = &mut template.value.magnitudes[index % TRACKED_TOKENS];
            is_new |= (*values & value == 0) | (*magnitudes & magnitude == 0);
            *values |= value;
            *magnitudes |= magnitude;
        }
        !is_new && template.count > STUDIED_LINES_PER_TEMPLATE
    }

    fn see(&mut self, slot: u64, value: u64) -> &mut Slot {
        let is_new = self.values.see(mix(slot, value)).count == 1;
        let slot = &mut self.slots.see(slot).value;
        slot.distinct += u32::from(is_new);
        slot
    }

    pub fn judge(&self, number: u64, line: &str, tokens: &Tokens) -> Verdict {
        let alike = self.templates.count(tokens.template);
        // The words of a common template are common, even if most of its lines were not studied.
        let wording = |bits: f32| if alike > STUDIED_LINES_PER_TEMPLATE { 0.0 } else { bits };
        let mut top = wording(self.surprise(STRUCTURES, tokens.structure));
        let mut verdict = Verdict { reason: STRUCTURES, alike, ..Verdict::default() };
        let (mut second, mut vocabulary, mut words) = (0.0f32, 0.0, 0);
        for (index, token) in tokens.all.iter().enumerate() {
            let [a, b] = slots_of(tokens, index).map(|slot| (self.token_surprise(slot, token), slot));
            let (bits, slot) = if a.0 >= b.0 { a } else { b };
            let bits = if token.kind == Kind::Word { wording(bits) } else { bits };
            second = second.max(bits.min(top));
            if bits > top {
                top = bits;
                (verdict.reason, verdict.focus) = (slot, token.start);
                verdict.alike = if token.kind == Kind::Word { alike } else { 1 };
            }
            if is_prose(token) {
                vocabulary += wording(self.surprise(VOCABULARY, token.hash));
                words += 1;
            }
        }
        // Many new words say more than one. A line without any is rarely the news itself.
        let oddness = (top + 0.15 * second) * if words == 0 { 0.8 } else { 1.0 };
        verdict.score = oddness + 0.4 * vocabulary / words.max(4) as f32;

        let (mut strongest, mut total) = (0.0, 0.0);
        for telltale in telltales(line, &tokens.all) {
            let (count, first) =
                self.telltales.get(telltale.key).map_or((1, 0), |seen| (seen.count, seen.value));
            let rare_word = 1.0 / (1.0 + (count as f32).log2() / 4.0);
            // Of many errors the first is the likeliest cause.
            let share = rare_word.max((oddness / 20.0).min(0.6)).max(if first == number { 0.7 } else { 0.0 });
            let weight = telltale.weight * share;
            total += weight;
            if weight > strongest {
                strongest = weight;
                if weight > STRONG / 2.0 {
                    (verdict.reason, verdict.focus, verdict.alarming) = (telltale.key, telltale.start, true);
                }
            }
        }
        verdict.score += strongest + (0.3 * (total - strongest)).min(3.0);
        verdict
    }

    fn surprise(&self, slot: u64, value: u64) -> f32 {
        let Some(entry) = self.slots.get(slot).filter(|slot| slot.count > 2 * slot.value.distinct) else {
            return 0.0;
        };
        let usual = entry.count as f32 / entry.value.distinct.max(1) as f32;
        bits(usual / self.values.count(mix(slot, value)) as f32)
    }

    fn token_surprise(&self, key: u64, token: &Token) -> f32 {
        let Some(entry) = self.slots.get(key) else { return 0.0 };
        let slot = &entry.value;
        let value = self.surprise(key, token.hash);
        // A rare value among a few is a state. Among many it is only the tail of a spread.
        let coded = value * if slot.distinct <= 8 { 1.0 } else { 0.6 };
        match token.kind {
            // The second case is a word where numbers or names belong, such as `NaN`.
            Kind::Word => value.max(bits(entry.count as f32 / (2 * slot.words.max(1)) as f32)),
            Kind::Name => coded,
            Kind::Number => {
                let count = f64::from(slot.numbers.max(1));
                let mean = slot.sum / count;
                // The floor hides rounding in large, nearly equal numbers such as clock times.
                let variance = (slot.squares / count - mean * mean).max(mean * mean * 1e-8).max(1e-12);
                let sign = if token.number < 0.0 {
                    bits(count as f32 / (2 * slot.negatives.max(1)) as f32)
                } else {
                    0.0
                };
                // By Chebyshev's bound, a value this far out has at most this many bits of likelihood.
                coded.max(sign).max(bits(((f64::from(token.number) - mean).powi(2) / variance) as f32) - 1.0)
            }
        }
    }
}

/// Ratios under 2 are no surprise, which spares most logarithms.
fn bits(ratio: f32) -> f32 {
    if ratio > 2.0 { ratio.log2() } else { 0.0 }
}

fn is_prose(token: &Token) -> bool {
    token.kind == Kind::Word && token.end - token.start >= 2
}

/// A token's column among lines of the same structure and length, and its place after a word.
fn slots_of(tokens: &Tokens, index: usize) -> [u64; 2] {
    let before = match index.checked_sub(1).map(|before| &tokens.all[before]) {
        Some(word) if word.kind == Kind::Word => word.hash,
        Some(other) => other.kind as u64,
        None => 0,
    };
    [
        mix(tokens.structure, (tokens.all.len() << 16 | index) as u64),
        mix(before, tokens.all[index].after.into()),
    ]
}
