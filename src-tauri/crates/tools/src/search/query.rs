//! Reads a request as a list of ideas, each with the terms by which a tool may express it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::LazyLock;

use super::words::{is_unspaced, words};

/// A word, or several in a row.
pub(super) type Term = Vec<String>;

pub(super) const LONGEST_TERM: usize = 4;
/// One Chinese character says much less than a word.
const LONE_CHARACTER: f32 = 0.3;

pub(super) struct Idea {
    /// The request's own term and its weight, unless it means nothing alone.
    pub said: Option<(Term, f32)>,
    pub related: Vec<Term>,
}

#[derive(Default)]
struct Thesaurus {
    anywhere: HashMap<Term, Vec<Term>>,
    at_start: HashMap<Term, Vec<Term>>,
    fillers: HashSet<Term>,
}

static THESAURUS: LazyLock<Thesaurus> = LazyLock::new(|| {
    let terms = |list: &str| list.split(',').map(words).filter(|term| !term.is_empty()).collect::<Vec<_>>();
    let mut thesaurus = Thesaurus::default();
    for line in include_str!("thesaurus.txt").lines().filter(|line| !line.starts_with('#')) {
        let (from, to) = line.split_once('>').unwrap_or((line, line));
        let (from, to) = (terms(from), terms(to));
        if to.is_empty() {
            thesaurus.fillers.extend(from);
            continue;
        }
        let entries = if line.starts_with('^') { &mut thesaurus.at_start } else { &mut thesaurus.anywhere };
        for term in from {
            entries.entry(term).or_default().extend(to.iter().cloned());
        }
    }
    thesaurus
});

pub(super) fn is_filler(word: &String) -> bool {
    THESAURUS.fillers.contains(std::slice::from_ref(word))
}

pub(super) fn ideas(query: &str) -> Vec<Idea> {
    let words = words(query);
    let mut ideas = BTreeMap::new();
    for start in 0..words.len() {
        let rest = &words[start..];
        let mut terms: Vec<Term> =
            (1..=LONGEST_TERM).filter_map(|length| rest.get(..length)).map(Vec::from).collect();
        // "Look something up" is "look up".
        if let [verb, _, particle, ..] = rest
            && is_filler(particle)
            && !particle.starts_with(is_unspaced)
        {
            terms.push(vec![verb.clone(), particle.clone()]);
        }
        for term in terms {
            if let Some(idea) = idea(&term, start == 0) {
                ideas.entry(term).or_insert(idea);
            }
        }
    }
    ideas.into_values().collect()
}

fn idea(term: &Term, at_start: bool) -> Option<Idea> {
    let Thesaurus { anywhere, at_start: leading, fillers } = &*THESAURUS;
    let listed = anywhere.get(term).into_iter().chain(leading.get(term).filter(|_| at_start));
    let related: Vec<Term> = listed.flatten().filter(|other| *other != term).cloned().collect();
    let unspaced = term.iter().all(|word| word.starts_with(is_unspaced));
    let said = match (term.len(), unspaced) {
        _ if fillers.contains(term) => None,
        _ if !related.is_empty() => Some((term.clone(), 1.0)),
        (1, true) => Some((term.clone(), LONE_CHARACTER)),
        // Most Chinese words have two characters.
        (1, false) | (2, true) => Some((term.clone(), 1.0)),
        // A name may run two words together, as `heapsnapshot` does.
        (2, false) if !term.iter().any(is_filler) => Some((vec![term.concat()], 1.0)),
        _ => None,
    };
    (said.is_some() || !related.is_empty()).then_some(Idea { said, related })
}
