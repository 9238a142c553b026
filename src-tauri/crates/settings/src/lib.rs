//! Reads and edits JSON settings files as people really save them: in any encoding, with comments and
//! trailing commas, and with known keys in any letter case.

mod edit;
mod file;
#[cfg(test)]
mod fuzz;
mod node;
#[cfg(test)]
mod tests;
mod typed;

pub use edit::{add_to_list, remove_from_list, set};
pub use file::SettingsFile;
pub use node::Node;
