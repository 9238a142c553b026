//! What a tool printed, on its way to the model, the disk and the window.
//!
//! Text is rendered, then masked, and only then kept or shown. Memory stays bounded however much
//! is printed. Everything here is synchronous.

mod capture;
mod digest;
mod excerpt;
mod line_index;
mod pager;
mod secret_values;
mod secrets;
mod spill_file;
mod spills;
mod terminal;

pub use capture::{Capture, Captured};
pub use pager::Pager;
pub use secrets::{MASK, Secrets, holds_mask};
pub use spill_file::SpillFile;
pub use spills::{Caps, Spills};
pub use terminal::{TERMINAL_COLUMNS, TERMINAL_ROWS};

#[cfg(test)]
mod tests;
