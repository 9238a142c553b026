//! A JSON value that remembers its line.

use std::collections::HashSet;

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;

#[derive(Debug, Clone)]
pub struct Node {
    pub line: u32,
    pub(crate) content: Content,
}

#[derive(Debug, Clone)]
pub(crate) enum Content {
    Scalar(Value),
    List(Vec<Node>),
    Object(Vec<(String, Node)>),
}

impl Node {
    /// The value of a key, in any letter case. The exact spelling comes first, as it does in an edit.
    pub fn get(&self, key: &str) -> Option<&Node> {
        let alike = self.entries()?.iter().filter(|(name, _)| name.eq_ignore_ascii_case(key));
        alike.min_by_key(|(name, _)| name != key).map(|(_, node)| node)
    }

    pub fn entries(&self) -> Option<&[(String, Node)]> {
        match &self.content {
            Content::Object(entries) => Some(entries),
            _ => None,
        }
    }

    pub fn items(&self) -> Option<&[Node]> {
        match &self.content {
            Content::List(items) => Some(items),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        match &self.content {
            Content::Scalar(value) => value.as_str(),
            _ => None,
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.content, Content::Scalar(Value::Null))
    }

    /// Fails with the line and name of a repeated key, since taking either value would drop the other.
    pub(crate) fn from_ast(value: ast::Value, newlines: &[usize]) -> Result<Node, (u32, String)> {
        let line = newlines.partition_point(|&at| at < value.start()) as u32 + 1;
        let content = match value {
            ast::Value::Array(array) => {
                let items = array.elements.into_iter().map(|item| Node::from_ast(item, newlines));
                Content::List(items.collect::<Result<_, _>>()?)
            }
            ast::Value::Object(object) => {
                let mut seen = HashSet::new();
                let mut entries = Vec::new();
                for property in object.properties {
                    let name = property.name.into_string();
                    let node = Node::from_ast(property.value, newlines)?;
                    // "//" keys are how strict JSON holds comments.
                    if !seen.insert(name.clone()) && !name.starts_with("//") {
                        return Err((node.line, name));
                    }
                    entries.push((name, node));
                }
                Content::Object(entries)
            }
            scalar => Content::Scalar(scalar.into()),
        };
        Ok(Node { line, content })
    }
}
