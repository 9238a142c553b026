//! Orders tools by how well they express a request's ideas. An idea counts once, by its best term,
//! and a term counts for more the rarer it is among the tools and the more prominent in this one.

use std::collections::{HashMap, HashSet};

use belay_text::shorten;
use serde_json::Value;

use super::query::{Idea, LONGEST_TERM, Term, ideas, is_filler};
use super::words::{words, words_of_name};
use crate::DeferredTool;

/// The weight at which a term is half as present as it can be.
const HALF_PRESENT: f32 = 0.9;
const RELATED_TERM: f32 = 0.85;
/// A related term in a tool's small print is mostly chance, so its presence is raised to this power.
const RELATED_DOUBT: f32 = 1.5;
/// The share of its server's mean score that a tool gets: the request is about that server's field.
const SERVER_SHARE: f32 = 0.3;
/// The bonus for a name that says nothing beyond the request.
const WHOLE_NAME: f32 = 0.4;
const FIELD_CHARACTERS: usize = 2000;

/// Best first, and only those that match at all.
pub(super) fn rank<'a>(query: &str, tools: &'a [DeferredTool]) -> Vec<&'a DeferredTool> {
    let ideas = ideas(query);
    let terms = ideas.iter().flat_map(|idea| idea.said.iter().map(|(term, _)| term).chain(&idea.related));
    let terms: HashSet<Term> = terms.cloned().collect();
    let mut holders: HashMap<&[String], Vec<(usize, f32)>> = HashMap::new();
    for (index, tool) in tools.iter().enumerate() {
        for (term, weight) in weights(tool, &terms) {
            holders.entry(term).or_default().push((index, weight / (weight + HALF_PRESENT)));
        }
    }

    let mut scores = vec![0.0; tools.len()];
    for Idea { said, related } in &ideas {
        let said = said.iter().map(|(term, worth)| (term, *worth, 1.0));
        let mut best: HashMap<usize, f32> = HashMap::new();
        for (term, worth, doubt) in said.chain(related.iter().map(|term| (term, RELATED_TERM, RELATED_DOUBT)))
        {
            let holders = holders.get(term.as_slice()).map_or(&[][..], Vec::as_slice);
            let spread: f32 = holders.iter().map(|(_, presence)| presence).sum();
            let rarity = (tools.len() as f32 / (spread + 1.0)).ln_1p();
            for (index, presence) in holders {
                let best = best.entry(*index).or_default();
                *best = best.max(worth * rarity * presence.powf(doubt));
            }
        }
        best.into_iter().for_each(|(index, score)| scores[index] += score);
    }

    // Each server starts with two tools that score nothing, so that a tiny one gains little.
    let mut servers: HashMap<&Option<String>, (f32, f32)> = HashMap::new();
    for (tool, score) in tools.iter().zip(&scores) {
        let (total, count) = servers.entry(&tool.server).or_insert((0.0, 2.0));
        (*total, *count) = (*total + score, *count + 1.0);
    }
    let named: Vec<_> = query.split([' ', ',']).collect();
    let matching = tools.iter().zip(scores).filter(|(_, score)| *score > 0.0).map(|(tool, score)| {
        let (total, count) = servers[&tool.server];
        let score = (score + SERVER_SHARE * total / count) * (1.0 + WHOLE_NAME * share_of_name(tool, &terms));
        let is_named =
            named.iter().any(|name| (named.len() == 1 || name.contains('_')) && tool.is_named(name));
        (is_named, score, tool)
    });
    let mut matching: Vec<_> = matching.collect();
    matching.sort_by(|a, b| b.0.cmp(&a.0).then(b.1.total_cmp(&a.1)));
    matching.into_iter().map(|(_, _, tool)| tool).collect()
}

struct Field {
    words: Vec<String>,
    weight: f32,
    /// In a longer field each word counts for less.
    usual_length: f32,
    most_mentions: u8,
}

fn fields(tool: &DeferredTool) -> [Field; 7] {
    let description = shorten(tool.spec.description.trim(), FIELD_CHARACTERS);
    let first_stop = [". ", "\n", "。"].iter().filter_map(|stop| description.find(stop)).min();
    let (headline, details) = description.split_at(first_stop.unwrap_or(description.len()));
    let (mut names, mut notes) = (String::new(), String::new());
    gather_parameters(&tool.spec.schema, &mut names, &mut notes);
    [
        (words_of_name(tool.prefix_and_name().1), 2.7, 4.0, 1),
        (words(&tool.search_hint), 2.0, 25.0, 1),
        (words(tool.server.as_deref().unwrap_or_default()), 2.0, 4.0, 1),
        (words(headline), 1.5, 20.0, 1),
        (words(details), 0.9, 80.0, 2),
        (words_of_name(&shorten(&names, FIELD_CHARACTERS)), 0.6, 15.0, 2),
        (words(&shorten(&notes, FIELD_CHARACTERS)), 0.4, 80.0, 2),
    ]
    .map(|(words, weight, usual_length, most_mentions)| Field {
        words,
        weight,
        usual_length,
        most_mentions,
    })
}

/// The parameters' names and allowed values, and their descriptions.
fn gather_parameters(schema: &Value, names: &mut String, notes: &mut String) {
    let list = |keyword: &str| schema[keyword].as_array().into_iter().flatten();
    let properties = || schema["properties"].as_object().into_iter().flatten();
    let own_names = properties().map(|(name, _)| name.as_str()).chain(list("enum").filter_map(Value::as_str));
    names.extend(own_names.flat_map(|name| [name, " "]));
    notes.extend(schema["description"].as_str().into_iter().flat_map(|note| [note, " "]));
    let inner = properties().map(|(_, inner)| inner).chain(schema.get("items"));
    for inner in inner.chain(list("anyOf")).chain(list("oneOf")) {
        gather_parameters(inner, names, notes);
    }
}

/// How much weight each of the terms has in this tool.
fn weights<'a>(tool: &DeferredTool, terms: &'a HashSet<Term>) -> HashMap<&'a [String], f32> {
    let mut weights = HashMap::new();
    for Field { words, weight, usual_length, most_mentions } in fields(tool) {
        let weight = weight / (words.len() as f32 / usual_length).max(1.0).sqrt();
        let mut mentions: HashMap<&[String], u8> = HashMap::new();
        for (_, term) in occurrences(&words, terms) {
            let mentions = mentions.entry(term).or_default();
            if *mentions < most_mentions {
                *mentions += 1;
                *weights.entry(term).or_default() += weight;
            }
        }
    }
    weights
}

/// Each term in `words`, with the place where it starts.
fn occurrences<'a>(words: &[String], terms: &'a HashSet<Term>) -> Vec<(usize, &'a [String])> {
    let runs = (1..=LONGEST_TERM).flat_map(|length| words.windows(length).enumerate());
    runs.filter_map(|(start, run)| Some((start, terms.get(run)?.as_slice()))).collect()
}

/// The share of a name's own words that the request accounts for.
fn share_of_name(tool: &DeferredTool, terms: &HashSet<Term>) -> f32 {
    let (name, server) =
        (words_of_name(tool.prefix_and_name().1), words(tool.server.as_deref().unwrap_or_default()));
    let found = occurrences(&name, terms);
    let is_found = |at: &&usize| found.iter().any(|(start, term)| (*start..start + term.len()).contains(*at));
    let own: Vec<_> =
        (0..name.len()).filter(|&at| !is_filler(&name[at]) && !server.contains(&name[at])).collect();
    own.iter().filter(is_found).count() as f32 / own.len().max(1) as f32
}
