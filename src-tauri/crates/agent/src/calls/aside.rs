//! Calls that a slash command makes before its turn begins.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use belay_protocol::{EntryId, Error, ErrorCode, Verdict};
use belay_tools::{Budgeted, NotRun, ToolError, blocking};
use serde_json::Value;

use super::Pipeline;
use super::pipeline::Arrived;
use crate::{Host, Session};

impl Session {
    /// The result of a call that the rules, with `granted`, allow unasked. It gets no card, so one
    /// that may change something is not run, and gives `None`.
    pub async fn read_unasked(
        self: &Arc<Self>,
        host: Arc<dyn Host>,
        tool: &str,
        input: &Value,
        granted: &[String],
    ) -> Result<Option<String>, Error> {
        let invalid = |message: String| Error::new(ErrorCode::Invalid, message);
        let cancel = self.cancel.lock().clone();
        self.project.secrets.look_again();
        let pipeline = Pipeline::new(self.clone(), host, None, Arc::default(), cancel.clone())?;
        // No message has the number 0. The time keeps the names of spilled outputs apart.
        let block = UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u32;
        let card = pipeline.card(EntryId { conversation: self.id, message: 0, block }, tool, input).muted();
        let call = Arrived { card, call_id: String::new(), input: Ok(Arc::new(input.clone())) };

        pipeline.granted.get_or_init(|| granted.to_vec());
        let prepared = pipeline.prepare(&call).await;
        let prepared = prepared.map_err(|error| invalid(error.0))?;
        let decision = prepared.decision();
        if decision.verdict != Verdict::Allow {
            return Err(invalid(format!("The rules do not allow it unasked. {}", decision.reason)));
        }
        if !prepared.is_concurrency_safe() {
            return Ok(None);
        }

        let executed = pipeline.execute(&call.card, Ok(prepared), async {}, cancel).await;
        let output = match executed.output.ok_or_else(|| invalid("It was stopped.".to_owned()))? {
            Ok(output) if output.images.is_empty() => output,
            Ok(_) => return Err(invalid("It gave an image.".to_owned())),
            Err(NotRun::Invalid(ToolError(message)) | NotRun::Refused { message, .. }) => {
                return Err(invalid(message));
            }
        };
        let text = blocking(move || Budgeted::new(output.body, &executed.context).text()).await;
        if output.failed { Err(invalid(text)) } else { Ok(Some(text)) }
    }

    /// Allows here what `other` allows, and `granted` too.
    pub fn take_rules_of(&self, other: &Self, granted: &[String]) {
        *self.granted.lock() = [&other.granted(), granted].concat();
    }
}
