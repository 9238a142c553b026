//! The built-in tools, one module each. Adding one is a file and a line in [`pool`].

use std::sync::Arc;

use belay_tools::AnyTool;

#[cfg(test)]
#[allow(dead_code, reason = "each tool's tests use only a part of it")]
mod bench;

/// The built-in tools of one conversation.
pub fn pool() -> Vec<Arc<dyn AnyTool>> {
    Vec::new()
}
