//! Reading one settings file.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use belay_protocol::Problem;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::de::DeserializeOwned;

use crate::node::{Content, Node};

const MAX_BYTES: u64 = 16 << 20;

#[derive(Debug, Clone)]
pub struct SettingsFile {
    path: PathBuf,
    pub(crate) text: String,
    root: Node,
}

impl SettingsFile {
    /// A file that is missing or empty reads as `{}`.
    pub fn read(path: &Path) -> Result<SettingsFile, Problem> {
        let unreadable = |why: String| problem(path, None, format!("cannot be read: {why}"));
        let bytes = match std::fs::metadata(path) {
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                Vec::new()
            }
            Err(error) => return Err(unreadable(error.to_string())),
            // A pipe or a device would never end.
            Ok(about) if !about.is_file() => return Err(unreadable("it is not a plain file".into())),
            Ok(about) if about.len() > MAX_BYTES => {
                return Err(unreadable(format!("it is larger than {} MB", MAX_BYTES >> 20)));
            }
            Ok(_) => std::fs::read(path).map_err(|error| unreadable(error.to_string()))?,
        };
        SettingsFile::parse(path, belay_text::decode(&bytes).into_owned())
    }

    /// `path` only names the text in problems.
    pub fn parse(path: &Path, text: String) -> Result<SettingsFile, Problem> {
        let parsed = parse_to_ast(&text, &CollectOptions::default(), &syntax()).map_err(|error| {
            problem(path, Some(error.line_display() as u32), format!("is not valid JSON: {}", error.kind()))
        })?;
        let breaks = text.match_indices(['\n', '\r']).map(|(at, _)| at);
        let newlines: Vec<usize> = breaks.filter(|at| !text[*at..].starts_with("\r\n")).collect();
        let root = match parsed.value {
            None => Node { line: 1, content: Content::Object(Vec::new()) },
            Some(value) => Node::from_ast(value, &newlines)
                .map_err(|(line, key)| problem(path, Some(line), format!("has the key \"{key}\" twice")))?,
        };
        if root.entries().is_none() {
            return Err(problem(path, Some(root.line), "must hold one JSON object, in { }".into()));
        }
        Ok(SettingsFile { path: path.to_owned(), text, root })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Always an object.
    pub fn root(&self) -> &Node {
        &self.root
    }

    /// The value of a top-level key; `None` when it is absent or null.
    pub fn section<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, Problem> {
        self.root.get(key).filter(|node| !node.is_null()).map(|node| self.typed(key, node)).transpose()
    }

    /// Reads any node of this file, so that one bad entry need not spoil its neighbours.
    pub fn typed<T: DeserializeOwned>(&self, name: &str, node: &Node) -> Result<T, Problem> {
        T::deserialize(node).map_err(|error| {
            problem(&self.path, error.line.or(Some(node.line)), format!("in \"{name}\": {error}"))
        })
    }

    pub fn problem(&self, node: &Node, message: impl Into<String>) -> Problem {
        problem(&self.path, Some(node.line), message.into())
    }
}

pub(crate) fn problem(path: &Path, line: Option<u32>, message: String) -> Problem {
    Problem { file: path.display().to_string(), line, message }
}

/// Lenient, but for JSON5's escapes: with those, `"C:\Users"` would quietly read as `C:Users`.
pub(crate) fn syntax() -> ParseOptions {
    ParseOptions { allow_extended_string_escapes: false, ..ParseOptions::default() }
}
