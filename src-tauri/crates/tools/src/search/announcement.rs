//! What the model is told of the deferred tools before it searches, in a bounded space.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use crate::DeferredTool;

/// Room for about 200 names.
const MOST_BYTES: usize = 4600;
const THEME_WORDS: usize = 8;

/// Names where they fit. Else the largest servers shrink to a count and a few words, then to a
/// count, and at last the smallest servers are only counted.
pub(super) fn announce(tools: &[DeferredTool]) -> String {
    let mut by_prefix: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for (prefix, name) in tools.iter().map(DeferredTool::prefix_and_name) {
        by_prefix.entry(prefix).or_default().push(name);
    }
    let built_in = by_prefix.remove("").map(|names| names.join(", "));
    let mut servers: Vec<_> = by_prefix.into_iter().collect();
    servers.sort_by_key(|(_, names)| Reverse(names.len()));

    let mut lines: Vec<_> =
        servers.iter().map(|(prefix, names)| format!("{prefix}{{{}}}", names.join(","))).collect();
    let room = MOST_BYTES.saturating_sub(built_in.as_ref().map_or(0, String::len));
    let mut bytes: usize = lines.iter().map(|line| line.len() + 1).sum();
    for words in [THEME_WORDS, 0] {
        for (line, (prefix, names)) in lines.iter_mut().zip(&servers) {
            if bytes <= room {
                break;
            }
            let brief = format!("{prefix}* ({} tools{})", names.len(), theme(names, words));
            if brief.len() < line.len() {
                bytes -= line.len() - brief.len();
                *line = brief;
            }
        }
    }
    while bytes > room
        && let Some(line) = lines.pop()
    {
        bytes -= line.len() + 1;
    }
    let unlisted = servers.len() - lines.len();
    let unlisted = (unlisted > 0).then(|| format!("and {unlisted} more servers"));
    lines.sort();
    let lines: Vec<_> = built_in.into_iter().chain(lines).chain(unlisted).collect();
    if lines.is_empty() { "There are none yet.".to_owned() } else { lines.join("\n") }
}

/// The words that a server's names use most, apart from the verbs that every server has.
fn theme(names: &[&str], most: usize) -> String {
    const EVERYWHERE: [&str; 7] = ["get", "list", "create", "update", "delete", "set", "add"];
    let mut counts: HashMap<&str, usize> = HashMap::new();
    for word in names.iter().flat_map(|name| name.split(|c: char| !c.is_alphabetic())) {
        if word.len() > 2 && !EVERYWHERE.contains(&word) {
            *counts.entry(word).or_default() += 1;
        }
    }
    let mut words: Vec<_> = counts.into_iter().collect();
    words.sort_by_key(|&(word, count)| (Reverse(count), word));
    let words: Vec<_> = words.into_iter().take(most).map(|(word, _)| word).collect();
    if words.is_empty() { String::new() } else { format!(": {}", words.join(" ")) }
}
