//! Seeded cases and made-up input for tests.
//!
//! `BELAY_SOAK=40` makes a test forty times as long, and `BELAY_SEED` is the seed of its first case.

use std::ops::{Deref, DerefMut};

use fastrand::Rng;
use serde_json::{Value, json};

/// How many times its usual length a test should run.
pub fn soak() -> usize {
    setting("BELAY_SOAK").unwrap_or(1)
}

/// `count` cases, or more in a soak, each with the next seed.
pub fn cases(count: usize) -> impl Iterator<Item = Case> {
    let seeds = (setting("BELAY_SEED").unwrap_or(0)..).take(count * soak());
    seeds.map(|seed| Case { seed, random: Rng::with_seed(seed as u64) })
}

fn setting(name: &str) -> Option<usize> {
    let text = std::env::var(name).ok()?;
    Some(text.parse().unwrap_or_else(|_| panic!("{name} must be a whole number")))
}

/// A source of chance that names its seed if the test fails while it is in use.
pub struct Case {
    pub seed: usize,
    random: Rng,
}

impl Case {
    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.usize(..choices.len())].clone()
    }

    /// One of `scraps`, which are set apart by `¦`.
    pub fn scrap<'a>(&mut self, scraps: &'a str) -> &'a str {
        self.pick(&Vec::from_iter(scraps.split('¦')))
    }

    /// Up to `most` scraps in a row.
    pub fn text(&mut self, scraps: &str, most: usize) -> String {
        (0..self.usize(..=most)).map(|_| self.scrap(scraps)).collect()
    }

    /// Puts in a few scraps, some in place of what was there.
    pub fn mangle(&mut self, text: &str, scraps: &str) -> String {
        let mut letters: Vec<char> = text.chars().collect();
        for _ in 0..self.usize(1..4) {
            let at = self.usize(..=letters.len());
            let end = if self.u8(..4) == 0 { (at + self.usize(..4)).min(letters.len()) } else { at };
            letters.splice(at..end, self.scrap(scraps).chars());
        }
        letters.into_iter().collect()
    }

    /// Overwrites a few bytes, and may cut off the end.
    pub fn damage(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut bytes = bytes.to_vec();
        for _ in 0..self.usize(1..6).min(bytes.len()) {
            let (at, any) = (self.usize(..bytes.len()), self.u8(..));
            bytes[at] = self.pick(&[any, any, 0, 0xff]);
        }
        if self.u8(..4) == 0 {
            bytes.truncate(self.usize(..=bytes.len()));
        }
        bytes
    }

    /// A value of any shape, whose keys and strings are scraps.
    pub fn json(&mut self, scraps: &str, depth: usize) -> Value {
        match self.u8(..if depth == 0 { 3 } else { 9 }) {
            0 => self.pick(&[json!(null), json!(true), json!(0), json!(-1), json!(0.5), json!(u64::MAX)]),
            1 | 2 => self.scrap(scraps).into(),
            3 | 4 => (0..self.usize(..4)).map(|_| self.json(scraps, depth - 1)).collect(),
            _ => self.object(scraps, depth - 1),
        }
    }

    pub fn object(&mut self, scraps: &str, depth: usize) -> Value {
        (0..self.usize(..5)).map(|_| (self.scrap(scraps), self.json(scraps, depth))).collect()
    }

    /// Replaces about one part in twenty with a value of any shape.
    pub fn reshape(&mut self, value: &mut Value, scraps: &str) {
        match value {
            _ if self.u8(..20) == 0 => *value = self.json(scraps, 2),
            Value::Object(fields) => fields.values_mut().for_each(|field| self.reshape(field, scraps)),
            Value::Array(items) => items.iter_mut().for_each(|item| self.reshape(item, scraps)),
            _ => {}
        }
    }
}

impl Deref for Case {
    type Target = Rng;

    fn deref(&self) -> &Rng {
        &self.random
    }
}

impl DerefMut for Case {
    fn deref_mut(&mut self) -> &mut Rng {
        &mut self.random
    }
}

impl Drop for Case {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("To start with this case, set BELAY_SEED={}", self.seed);
        }
    }
}
