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

fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}
