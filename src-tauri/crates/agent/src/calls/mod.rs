//! Takes a reply's calls through the gate to their results.

mod card;
mod direct;
mod keeper;
mod liaison;
mod pipeline;
mod repeats;
mod result;
mod schedule;
mod tracking;
mod waiting;

pub(crate) use card::CardHandle;
pub(crate) use pipeline::Pipeline;
pub(crate) use result::Closed;
pub(crate) use schedule::Schedule;
pub use waiting::Waiting;
