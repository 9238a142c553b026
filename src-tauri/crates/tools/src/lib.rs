//! The pipeline that every tool travels:
//!
//! define ([`Tool`]) -> register and filter ([`Registry`]) -> validate ([`Prepared`]) ->
//! permit and run ([`Approved`]) -> budget ([`Budgeted`]).
//!
//! Nothing here sees a conversation, or names a concrete tool other than the search for deferred ones.

mod budget;
mod context;
mod contract;
mod dispatch;
mod erased;
mod gate;
mod liaison;
mod output;
pub mod picture;
mod registry;
mod schema;
mod search;
mod seen;

pub use budget::*;
pub use context::*;
pub use contract::*;
pub use dispatch::*;
pub use erased::*;
pub use gate::*;
pub use liaison::*;
pub use output::*;
pub use registry::*;
pub use schema::describe_fields;
pub use seen::*;
