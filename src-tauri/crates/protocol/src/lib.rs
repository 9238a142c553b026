//! What crosses the seam between the core and a front end, and what a conversation is made of.
//!
//! Nothing here does I/O. The window's TypeScript types are generated from these.

mod card;
mod change;
mod conversation;
mod error;
mod eval;
mod event;
mod form;
mod id;
pub mod message;
mod output;
mod permission;
mod project;
mod provider;
mod request;
mod tool;
mod typescript;

pub use card::*;
pub use change::*;
pub use conversation::*;
pub use error::*;
pub use eval::*;
pub use event::*;
pub use form::*;
pub use id::*;
pub use output::*;
pub use permission::*;
pub use project::*;
pub use provider::*;
pub use request::*;
pub use tool::*;
pub use typescript::typescript;
