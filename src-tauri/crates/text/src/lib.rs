//! The one place where bytes become text, and where text is measured and cut.

mod encoding;
mod measure;

pub use encoding::*;
pub use measure::*;
