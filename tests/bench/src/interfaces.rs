//! The ways in which people call Belay, each timed on the same steps.

use std::process::Stdio;
use std::time::Instant;

use belay_tests::Scratch;
use rmcp::ServiceExt;
use rmcp::model::CallToolRequestParams;
use serde_json::json;

use crate::agents::{Agent, Work};
use crate::rounds::{Step, holds, millis, play};

#[derive(Clone, Copy, PartialEq)]
pub enum Interface {
    Run,
    #[cfg(target_os = "linux")]
    Window,
    McpServe,
}

impl Interface {
    pub const ALL: &[Self] = &[
        Self::Run,
        #[cfg(target_os = "linux")]
        Self::Window,
        Self::McpServe,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Run => "`belay run`",
            #[cfg(target_os = "linux")]
            Self::Window => "The window",
            Self::McpServe => "`belay mcp serve`",
        }
    }

    /// The time of each step, in a conversation of its own.
    pub async fn rounds(self, mode: &'static str, scratch: &Scratch, steps: &[Step]) -> Vec<Option<f64>> {
        Agent::allow_the_work(scratch);
        match self {
            Self::Run => play(&Agent::belay().in_mode(mode), scratch, steps).await.round_millis,
            #[cfg(target_os = "linux")]
            Self::Window => {
                let (rounds, window) = crate::window::play(mode, scratch, steps).await;
                window.close().await;
                rounds
            }
            Self::McpServe => served(mode, scratch, steps).await,
        }
    }
}

/// From each request of an MCP client to its answer.
async fn served(mode: &str, scratch: &Scratch, steps: &[Step]) -> Vec<Option<f64>> {
    let mut command = scratch.belay(&["mcp", "serve", "--trust", "--mode", mode]);
    let mut server = command.stdin(Stdio::piped()).spawn().unwrap();
    let client = ().serve((server.stdout.take().unwrap(), server.stdin.take().unwrap())).await.unwrap();
    let mut rounds = Vec::new();
    for (work, expected) in steps {
        let Work::Call(tool, input) = work else { unreachable!("features name Belay's own tools") };
        let call = CallToolRequestParams::new(*tool).with_arguments(input.as_object().unwrap().clone());
        let started = Instant::now();
        let result = client.call_tool(call).await.unwrap();
        let (took, result) = (started.elapsed(), json!(result));
        let text = result["content"][0]["text"].as_str().unwrap_or_default();
        rounds
            .push(holds("belay mcp serve", text, result["isError"] == true, expected).then(|| millis(took)));
    }
    client.cancel().await.unwrap();
    server.wait().await.unwrap();
    rounds
}
