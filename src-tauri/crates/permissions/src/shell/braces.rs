//! Brace expansion: `{a,b}.c` and `{1..3}`.

use super::word::Unit;

const MAX_WORDS: usize = 256;
const MAX_BRACES: usize = 32;

/// `None` when there are too many words, or Bash may pair the braces otherwise.
pub(super) fn expand(units: Vec<Unit>) -> Option<Vec<Vec<Unit>>> {
    let count = |c| units.iter().filter(|unit| **unit == Unit::Bare(c)).count();
    if count('{') == 0 {
        return Some(vec![units]);
    }
    if count('{') != count('}') || count('{') > MAX_BRACES {
        return None;
    }
    let mut words = Vec::new();
    let mut pending = vec![units];
    while let Some(word) = pending.pop() {
        match first_group(&word)? {
            None => words.push(word),
            Some(Group { open, close, choices }) => {
                let joined = |choice: &Vec<Unit>| [&word[..open], choice, &word[close + 1..]].concat();
                pending.extend(choices.iter().rev().map(joined));
            }
        }
        if words.len() + pending.len() > MAX_WORDS {
            return None;
        }
    }
    Some(words)
}

struct Group {
    open: usize,
    close: usize,
    choices: Vec<Vec<Unit>>,
}

fn first_group(word: &[Unit]) -> Option<Option<Group>> {
    for open in (0..word.len()).filter(|&at| word[at] == Unit::Bare('{')) {
        let mut choices = vec![Vec::new()];
        let mut depth = 0;
        let mut close = open + 1;
        loop {
            let unit = word.get(close)?;
            match unit {
                Unit::Bare('}') if depth == 0 => break,
                Unit::Bare(',') if depth == 0 => choices.push(Vec::new()),
                _ => choices.last_mut()?.push(unit.clone()),
            }
            depth += i32::from(*unit == Unit::Bare('{')) - i32::from(*unit == Unit::Bare('}'));
            close += 1;
        }
        if let [only] = choices.as_slice() {
            let text: String =
                only.iter().map(|unit| if let Unit::Bare(c) = unit { *c } else { '"' }).collect();
            let Some((first, last)) = text.split_once("..") else {
                // Bash looks on for a later closing brace.
                if word[close..].contains(&Unit::Bare(',')) {
                    return None;
                }
                continue;
            };
            choices =
                sequence(first, last)?.iter().map(|item| item.chars().map(Unit::Bare).collect()).collect();
        }
        return Some(Some(Group { open, close, choices }));
    }
    Some(None)
}

fn sequence(first: &str, last: &str) -> Option<Vec<String>> {
    if let ([first @ b'a'..=b'z'], [last @ b'a'..=b'z']) = (first.as_bytes(), last.as_bytes()) {
        return (first <= last).then(|| (*first..=*last).map(|byte| char::from(byte).into()).collect());
    }
    let number = |text: &str| text.parse::<usize>().ok().filter(|number| number.to_string() == text);
    let (first, last) = (number(first)?, number(last)?);
    (last.checked_sub(first)? < MAX_WORDS).then(|| (first..=last).map(|number| number.to_string()).collect())
}
