//! What an evaluation needs from the product.

use std::path::PathBuf;
use std::sync::Arc;

use belay_os::launch::{Confinement, Environment};
use belay_protocol::message::ToolSpec;
use belay_protocol::{ConversationId, EvalCall, EvalVariant, Meter};
use futures::future::BoxFuture;
use serde_json::{Map, Value};
use tokio_util::sync::CancellationToken;

use crate::{Limits, Purse, Result};

pub trait Stage: Send + Sync {
    /// Fails, with the reason, where no task could run. `name` takes the place of the person's model.
    fn model<'a>(&'a self, name: Option<&'a str>) -> BoxFuture<'a, Result<Model>>;

    /// One request without tools, to the person's model.
    fn ask<'a>(&'a self, system: &'a str, text: String) -> BoxFuture<'a, Result<Said>>;

    /// Opens the project and starts its servers.
    fn open(&self, scene: Scene) -> BoxFuture<'_, Result<Box<dyn Workplace>>>;
}

pub struct Model {
    pub name: String,
    pub has_prices: bool,
    pub context_tokens: usize,
}

pub struct Said {
    pub text: String,
    pub dollars: f64,
}

pub struct Scene {
    /// A fresh copy of the task's folder.
    pub project: PathBuf,
    /// Empty.
    pub home: PathBuf,
    /// Servers start here. No tool of the agent's may read or write it.
    pub suite: PathBuf,
    /// Where servers leave what verifiers should see. It is hidden as the suite is.
    pub state: PathBuf,
    /// Entries as `.mcp.json` has them.
    pub servers: Map<String, Value>,
    pub variant: EvalVariant,
    /// Fires when the run is stopped.
    pub cancel: CancellationToken,
}

pub trait Workplace: Send + Sync {
    /// Those that the agent gets, under their stable names and with the variant's descriptions.
    fn tools(&self) -> Vec<ToolSpec>;

    /// The sandbox that the agent's commands run in.
    fn walls(&self) -> Arc<dyn Confinement>;

    fn environment(&self) -> Environment;

    /// Plays one turn, and then ends every process of the agent's. Each request is paid from `purse`.
    fn play(&self, prompt: String, limits: Limits, purse: Arc<Purse>) -> BoxFuture<'_, Result<Played>>;

    fn close(&self) -> BoxFuture<'_, ()>;
}

pub struct Played {
    pub conversation: ConversationId,
    pub ending: Ending,
    pub last_message: String,
    /// With whole inputs and results, and none yet marked as repeated.
    pub calls: Vec<EvalCall>,
    pub meter: Meter,
}

pub enum Ending {
    Answered,
    /// By the agent's own doing: it reached a limit, or went in circles.
    Fell(String),
    /// The provider failed, or the run was stopped.
    Interrupted(String),
}
