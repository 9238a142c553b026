//! Splits a line into words, numbers and names, and hashes its shape. Every line passes through here.

use super::table::mix;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Letters only, or a run of marks such as `...`.
    Word,
    /// Perhaps with a sign, a fraction or a short unit.
    Number,
    /// A path, a hash, a version, an identifier.
    Name,
}

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    /// The same in any letter case.
    pub hash: u64,
    pub start: usize,
    pub end: usize,
    /// The last punctuation since the token before, or 0.
    pub after: u8,
    pub number: f32,
}

#[derive(Default)]
pub struct Tokens {
    pub all: Vec<Token>,
    /// The punctuation alone.
    pub structure: u64,
    /// The punctuation and the words, without numbers and names.
    pub template: u64,
}

const SPACE: u8 = 0;
const LETTER: u8 = 1;
const DIGIT: u8 = 2;
const JOINER: u8 = 4;
const PUNCTUATION: u8 = 8;
const IN_TOKEN: u8 = LETTER | DIGIT | JOINER;

const CLASSES: [u8; 256] = {
    let mut classes = [SPACE; 256];
    let mut byte = 0;
    while byte < 256 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | 0x80.. => LETTER,
            b'0'..=b'9' => DIGIT,
            b'_' | b'.' | b'/' | b'\\' | b'-' | b'+' | b'@' => JOINER,
            b'!'..=b'~' => PUNCTUATION,
            _ => SPACE,
        };
        byte += 1;
    }
    classes
};

fn step(hash: u64, byte: u8) -> u64 {
    hash.wrapping_mul(33).wrapping_add(u64::from(byte | 0x20))
}

pub fn word_hash(word: &[u8]) -> u64 {
    mix(word.iter().copied().fold(0, step), 1)
}

impl Tokens {
    pub fn read(&mut self, line: &str) {
        let line = line.as_bytes();
        self.all.clear();
        let (mut structure, mut template, mut after, mut at) = (0u64, 0u64, 0, 0);
        while let Some(&byte) = line.get(at) {
            let class = CLASSES[usize::from(byte)];
            if class & IN_TOKEN == 0 {
                // A run of one mark counts once, so bars and rules of any length look alike.
                if class == PUNCTUATION && byte != after {
                    structure = step(structure, byte);
                    template = step(template, byte);
                    after = byte;
                }
                at += 1;
                continue;
            }
            let (start, mut classes, mut hash) = (at, 0, 0);
            while let Some(&byte) = line.get(at) {
                let class = CLASSES[usize::from(byte)];
                if class & IN_TOKEN == 0 {
                    break;
                }
                classes |= class;
                hash = step(hash, byte);
                at += 1;
            }
            let mut token =
                Token { kind: Kind::Name, hash: mix(hash, 1), start, end: at, after, number: 0.0 };
            token.classify(&line[start..at], classes);
            template = mix(template, if token.kind == Kind::Word { token.hash } else { 0 });
            self.all.push(token);
            after = 0;
        }
        self.structure = mix(structure, u64::from(line.first().is_some_and(u8::is_ascii_whitespace)));
        self.template = mix(template, self.structure);
    }
}

impl Token {
    fn classify(&mut self, text: &[u8], classes: u8) {
        if classes & DIGIT != 0 {
            if let Some(number) = parse_number(text) {
                (self.kind, self.number) = (Kind::Number, number);
            }
        } else if classes != LETTER | JOINER {
            let is_short_hash = text.len() >= 7 && text.iter().all(|byte| matches!(byte, b'a'..=b'f'));
            self.kind = if is_short_hash { Kind::Name } else { Kind::Word };
        } else if text.ends_with(b".") {
            // A word that ends a sentence.
            let word = &text[..text.iter().take_while(|&&byte| CLASSES[usize::from(byte)] == LETTER).count()];
            if text[word.len()..].iter().all(|&byte| byte == b'.') {
                (self.kind, self.hash, self.end) = (Kind::Word, word_hash(word), self.start + word.len());
            }
        }
    }
}

fn parse_number(text: &[u8]) -> Option<f32> {
    let (sign, text) = text.strip_prefix(b"-").map_or((1.0, text), |rest| (-1.0, rest));
    let (mut digits, mut point, mut length) = (0u64, None, 0);
    for &byte in text.iter().take(18) {
        match byte {
            b'0'..=b'9' => digits = digits * 10 + u64::from(byte - b'0'),
            b'.' if point.is_none() => point = Some(length + 1),
            _ => break,
        }
        length += 1;
    }
    let unit = &text[length..];
    // Anything that ends in a hexadecimal letter is more likely a hash.
    let is_unit = unit.len() <= 4 && !unit.iter().any(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
    let scale = || point.map_or(1.0, |point| 10f32.powi((length - point) as i32));
    (length > 0 && is_unit).then(|| sign * digits as f32 / scale())
}
