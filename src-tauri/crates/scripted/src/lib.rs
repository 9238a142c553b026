//! A model server on loopback that answers from a script.
//!
//! It speaks Anthropic Messages, OpenAI Responses, Chat Completions and Ollama's chat, records each
//! request, and refuses the histories that the real services refuse. It shares no code with the
//! clients, so that it can judge them.

mod deferral;
mod http;
mod received;
mod render;
mod reply;
mod rules;
mod server;
#[cfg(test)]
mod tests;

pub use received::{Received, ToolOutput, Wire};
pub use reply::{Gate, Reply, call, http_error, reply, say};
pub use server::ScriptedModel;
