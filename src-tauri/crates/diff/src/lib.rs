//! Diffs for people to read: paged, highlighted and marked down to the word.

mod lines;
mod notes;
mod page;
mod syntax;
mod words;

pub use lines::{count_lines, revert_hunk};
pub use page::FileDiff;
pub use syntax::highlight;

#[cfg(test)]
mod tests;
