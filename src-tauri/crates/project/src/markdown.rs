//! The parts of an instruction file: its front matter, its text and its imports.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};
use yaml_rust2::{Yaml, YamlLoader};

pub(crate) struct Document {
    /// Without front matter and block comments, and with LF line endings.
    pub text: String,
    /// What follows each `@` outside code.
    pub imports: Vec<String>,
    /// The globs of `paths:`. The document applies only once a file that matches is read.
    pub paths: Vec<String>,
}

/// What follows each `@` outside code.
pub fn mentioned_files(text: &str) -> Vec<String> {
    parse(text).imports
}

pub(crate) fn parse(source: &str) -> Document {
    let source = source.replace("\r\n", "\n");
    let (mut dropped, mut code): (Vec<Range<usize>>, Vec<Range<usize>>) = Default::default();
    let mut paths = Vec::new();
    for (event, range) in
        Parser::new_ext(&source, Options::ENABLE_YAML_STYLE_METADATA_BLOCKS).into_offset_iter()
    {
        let part = source[range.clone()].trim();
        match event {
            Event::Start(Tag::MetadataBlock(_)) if range.start == 0 => {
                paths = paths_in(part);
                dropped.push(range);
            }
            Event::Start(Tag::HtmlBlock) if part.starts_with("<!--") && part.ends_with("-->") => {
                dropped.push(range)
            }
            Event::Start(Tag::CodeBlock(_)) | Event::Code(_) => code.push(range),
            _ => {}
        }
    }

    let is_prose = |at: &usize| !dropped.iter().chain(&code).any(|range| range.contains(at));
    let starts_word = |at: &usize| source[..*at].chars().next_back().is_none_or(char::is_whitespace);
    let imports =
        source.match_indices('@').map(|(at, _)| at).filter(starts_word).filter(is_prose).filter_map(|at| {
            let word = source[at + 1..].split(char::is_whitespace).next()?;
            Some(word.trim_end_matches([',', '.', ';', ':', ')']).to_owned())
        });
    let imports = imports.collect();

    let mut text = source.clone();
    for range in dropped.into_iter().rev() {
        text.replace_range(range, "");
    }
    Document { text: text.trim().to_owned(), imports, paths }
}

/// Front matter that cannot be read names no paths, so the document applies everywhere.
fn paths_in(front_matter: &str) -> Vec<String> {
    let documents = YamlLoader::load_from_str(front_matter).unwrap_or_default();
    match documents.first().map(|front| &front["paths"]) {
        Some(Yaml::Array(globs)) => globs.iter().filter_map(Yaml::as_str).map(String::from).collect(),
        Some(Yaml::String(glob)) => vec![glob.clone()],
        _ => Vec::new(),
    }
}
