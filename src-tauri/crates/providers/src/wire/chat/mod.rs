//! OpenAI Chat Completions, as the many servers that copy it speak it.

mod request;
mod stream;

pub use request::{Tool, encode, tools};
pub use stream::Stream;
