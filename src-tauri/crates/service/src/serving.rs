//! Belay's own tools for another agent. One connection is one conversation.

use std::sync::Arc;

use belay_mcp::{Answered, Hints, Toolbox};
use belay_protocol::{CallStatus, ConversationId, Mode, ToolListing};
use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use serde_json::Value;
use tokio::sync::Mutex;
use tokio_util::sync::CancellationToken;

use crate::{Called, Result, Service, invalid};

const READS: Hints = Hints { read_only: true, open_world: false };
const WRITES: Hints = Hints { read_only: false, open_world: false };
const RUNS: Hints = Hints { read_only: false, open_world: true };

/// The tools that need neither a model nor a person.
pub(crate) const SERVED: [(&str, Hints); 8] = [
    ("Bash", RUNS),
    ("Edit", WRITES),
    ("Glob", READS),
    ("Grep", READS),
    ("Job", RUNS),
    ("Read", READS),
    ("WebFetch", Hints { read_only: true, open_world: true }),
    ("Write", WRITES),
];

struct Connection {
    service: Arc<Service>,
    project: String,
    mode: Mode,
    /// Held for the length of a call, so that calls take turns.
    so_far: Mutex<SoFar>,
}

#[derive(Default)]
struct SoFar {
    conversation: Option<ConversationId>,
    worth_keeping: bool,
}

impl Service {
    /// Speaks MCP on standard input and output, until the input closes.
    pub async fn serve_tools(self: &Arc<Self>, project: &str, mode: Mode) -> Result<()> {
        let connection = Arc::new(Connection {
            service: self.clone(),
            project: project.to_owned(),
            mode,
            so_far: Mutex::default(),
        });
        let served = belay_mcp::serve(connection.clone(), tokio::io::stdin(), tokio::io::stdout()).await;
        self.open_conversations().iter().for_each(|open| open.session.stop());
        if let SoFar { conversation: Some(id), worth_keeping: false } = *connection.so_far.lock().await {
            self.delete_conversation(id).await?;
        }
        served.map_err(invalid)
    }
}

impl Connection {
    async fn run(&self, tool: String, input: Value, cancel: CancellationToken) -> Result<Answered> {
        let turn = cancel.run_until_cancelled(self.so_far.lock()).await;
        let mut so_far = turn.ok_or_else(|| invalid("The call was stopped."))?;
        let id = match so_far.conversation {
            Some(id) => id,
            None => *so_far.conversation.insert(self.service.new_trial(&self.project, self.mode)?.session.id),
        };
        let open = self.service.conversation(id)?;
        let mut claim = open.session.claim()?;
        claim.forget_messages();
        let call = claim.start_call(self.service.serving_host(&open), tool, input.to_string())?;
        if cancel.run_until_cancelled(open.session.rest()).await.is_none() {
            open.session.stop();
        }
        let called = self.service.finish_call(call).await;
        so_far.worth_keeping |= called.as_ref().map_or(true, Called::is_worth_keeping);
        let Called { outcome, result } = called?;
        Ok(Answered { result, failed: outcome.status != CallStatus::Succeeded })
    }
}

impl Toolbox for Connection {
    fn tools(&self) -> std::result::Result<Vec<(ToolListing, Hints)>, String> {
        let open = self.service.imagined_conversation(&self.project, self.mode);
        let outfit = open.and_then(|open| self.service.serving_host(&open).outfit(None));
        let with_hints = |tool: ToolListing| {
            let (_, hints) =
                SERVED.into_iter().find(|(name, _)| *name == tool.name && tool.left_out.is_none())?;
            Some((tool, hints))
        };
        Ok(outfit
            .map_err(|error| error.to_string())?
            .registry
            .listings()
            .into_iter()
            .filter_map(with_hints)
            .collect())
    }

    fn call(
        &self,
        tool: String,
        input: Value,
        cancel: CancellationToken,
    ) -> BoxFuture<'_, std::result::Result<Answered, String>> {
        self.run(tool, input, cancel).map_err(|error| error.to_string()).boxed()
    }
}
