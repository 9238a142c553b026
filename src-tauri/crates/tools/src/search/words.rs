//! Text as a search compares it: English stems, and Chinese, Japanese and Korean characters.

use rust_stemmers::{Algorithm, Stemmer};

/// `GitHub` stays one word, but `getUser` is two.
pub(super) fn words(text: &str) -> Vec<String> {
    split(text, |word| word.starts_with(char::is_lowercase))
}

/// Every capital inside an identifier begins a word.
pub(super) fn words_of_name(name: &str) -> Vec<String> {
    split(name, |_| true)
}

/// These scripts need no spaces between words, so each character counts as one.
pub(super) fn is_unspaced(character: char) -> bool {
    matches!(character, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

fn split(text: &str, capitals_divide: impl Fn(&str) -> bool) -> Vec<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let stem = |word: &str| stemmer.stem(&word.to_lowercase()).into_owned();
    let mut words = Vec::new();
    for run in text.split(|character: char| !character.is_alphanumeric()).filter(|run| !run.is_empty()) {
        let mut start = 0;
        for (before, (at, character)) in run.chars().zip(run.char_indices().skip(1)) {
            let is_hump = before.is_lowercase() && character.is_uppercase() && capitals_divide(&run[start..]);
            if is_hump || is_unspaced(before) || is_unspaced(character) {
                words.push(stem(&run[start..at]));
                start = at;
            }
        }
        words.push(stem(&run[start..]));
    }
    words
}
