//! An open folder, and what its conversations share: rules, secrets, sandbox, change tracking,
//! instructions and skills.

mod front_matter;
#[cfg(test)]
mod fuzz;
mod instructions;
mod markdown;
mod playbook;
mod project;
mod rules;
mod secrets;

pub use instructions::Instructions;
pub use markdown::mentioned_files;
pub use playbook::{Piece, Playbook};
pub use project::Project;
pub use secrets::SecretFiles;

/// Reads a file that a person wrote, if it is a regular file of at most `most_bytes`.
fn read_small(path: &std::path::Path, most_bytes: u64) -> Option<Vec<u8>> {
    let metadata = std::fs::metadata(path).ok()?;
    (metadata.is_file() && metadata.len() <= most_bytes).then(|| std::fs::read(path).ok())?
}

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
