//! Model clients: four wires behind one streaming call.
//!
//! [`Providers`] turns settings into a [`Config`], and a [`Client`] streams replies with it.
//! Encoding a history depends on nothing that follows it, so each request extends the one before.

mod catalog;
mod client;
mod concessions;
mod config;
mod credentials;
mod deferral;
mod draft;
mod error;
mod failure;
mod history;
pub mod http;
mod json_end;
pub mod keychain;
mod limits;
mod model;
mod reply;
mod settings;
#[cfg(test)]
mod tests;
mod text_tools;
mod transport;
mod trial;
mod wire;

pub use client::Client;
pub use config::{Config, Retries};
pub use error::{ErrorKind, ProviderError};
pub use model::{LongPrices, ModelInfo, ModelSettings, Prices};
pub use reply::{Prompt, Reply, Stop, StreamEvent, Usage};
pub use settings::{Environment, Overrides, ProviderSettings, Providers};
