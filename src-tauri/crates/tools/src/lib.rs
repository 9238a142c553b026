//! The pipeline that every tool travels:
//!
//! define ([`Tool`]) -> register and filter ([`Registry`]) -> validate ([`Prepared`]) ->
//! permit and run ([`Approved`]) -> budget ([`Budgeted`]).
//!
//! Nothing here names a concrete tool or sees a conversation.

mod budget;
mod context;
mod contract;
mod erased;
mod gate;
mod output;
mod registry;
mod schema;
mod seen;

pub use budget::*;
pub use context::*;
pub use contract::*;
pub use erased::*;
pub use gate::*;
pub use output::*;
pub use registry::*;
pub use seen::*;
