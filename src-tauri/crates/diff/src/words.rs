//! Finds the words that differ between an old line and a new one.

use std::ops::Range;

use belay_text::common_ends;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// A longer stretch of difference is marked whole.
const LONGEST_COMPARED: usize = 2000;

/// The ranges that changed in the old line and in the new. Lines with little in common get none,
/// since marks on nearly everything tell nothing.
pub fn changed_words(old: &str, new: &str) -> [Vec<Range<usize>>; 2] {
    let (prefix, suffix) = common_ends(old, new);
    let middles = [old, new].map(|line| prefix..line.len() - suffix);
    let whole_words = |line: &str, middle: &Range<usize>| {
        let start = line[..middle.start].trim_end_matches(joins).len();
        start..line.len() - line[middle.end..].trim_start_matches(joins).len()
    };
    let stretches = [whole_words(old, &middles[0]), whole_words(new, &middles[1])];
    if stretches.iter().any(|stretch| stretch.len() > LONGEST_COMPARED) {
        return middles.map(|middle| vec![middle]);
    }
    let (old_words, new_words) = (words(&old[stretches[0].clone()]), words(&new[stretches[1].clone()]));
    let mut marks = [Vec::new(), Vec::new()];
    let (mut old_at, mut new_at) = (stretches[0].start, stretches[1].start);
    for operation in capture_diff_slices(Algorithm::Myers, &old_words, &new_words) {
        let old_end = old_at + old_words[operation.old_range()].iter().map(|word| word.len()).sum::<usize>();
        let new_end = new_at + new_words[operation.new_range()].iter().map(|word| word.len()).sum::<usize>();
        if operation.tag() != DiffTag::Equal {
            mark(&mut marks[0], old, old_at..old_end);
            mark(&mut marks[1], new, new_at..new_end);
        }
        (old_at, new_at) = (old_end, new_end);
    }
    let kept =
        old.trim().len().saturating_sub(marks[0].iter().map(|range| old[range.clone()].trim().len()).sum());
    if kept * 3 < old.trim().len().min(new.trim().len()) { Default::default() } else { marks }
}

/// Marks that only spaces divide become one. An empty mark still tells where the change is.
fn mark(marks: &mut Vec<Range<usize>>, line: &str, range: Range<usize>) {
    match marks.last_mut() {
        Some(last)
            if last.start < last.end
                && !range.is_empty()
                && line[last.end..range.start].trim().is_empty() =>
        {
            last.end = range.end
        }
        _ => marks.push(range),
    }
}

/// Scripts from U+2E80 on, such as Chinese, put no spaces between words.
fn joins(character: char) -> bool {
    character == '_' || (character.is_alphanumeric() && character < '\u{2e80}')
}

fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let length = text.len() - text.trim_start_matches(joins).len();
        let (word, rest) = text.split_at(length.max(first.len_utf8()));
        words.push(word);
        text = rest;
    }
    words
}
