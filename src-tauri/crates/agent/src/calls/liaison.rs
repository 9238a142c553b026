//! Answers what a running call, or a slash command, asks of its conversation.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use belay_protocol::{
    Activity, CallState, EntryId, Error, ErrorCode, Form, FormAnswer, Progress, Task, Verdict,
};
use belay_tools::{Budgeted, Delegated, Liaison, NotRun, Prepared, ToolError, blocking};
use futures::future::BoxFuture;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::pipeline::Arrived;
use super::{CardHandle, Pipeline};
use crate::{Host, Session, UserMessage};

pub(super) struct CallLiaison {
    pub pipeline: Arc<Pipeline>,
    pub card: CardHandle,
    pub cancel: CancellationToken,
}

impl Liaison for CallLiaison {
    fn ask_person(&self, form: Form) -> BoxFuture<'_, FormAnswer> {
        Box::pin(async move {
            if !self.pipeline.outfit.registry.offer().attended {
                return FormAnswer::Cancel;
            }
            let answer = self.pipeline.session.wait_for_form(self.card.id);
            self.card.show(CallState::Questioning { form: Box::new(form) });
            let answer = self.cancel.run_until_cancelled(answer).await;
            self.card.show(CallState::Running { progress: Progress::default() });
            answer.unwrap_or(FormAnswer::Cancel)
        })
    }

    fn permit(&self, input: Value) -> BoxFuture<'_, Result<(), ToolError>> {
        Box::pin(async move {
            let (pipeline, card) = (&self.pipeline, &self.card);
            let tool = pipeline.outfit.registry.find(&card.tool)?.clone();
            let (context, keeper) = (pipeline.context(card, self.cancel.clone()), pipeline.keeper(card));
            let prepared = Prepared::new(tool, Arc::new(input), &context, &keeper).await?;
            let passed = self.cancel.run_until_cancelled(prepared.pass_gate(&context, &keeper)).await;
            card.show(CallState::Running { progress: Progress::default() });
            match passed.ok_or("Stopped.")? {
                Ok(_) => Ok(()),
                Err(NotRun::Invalid(error)) => Err(error),
                Err(NotRun::Refused { message, .. }) => Err(message.into()),
            }
        })
    }

    fn delegate(&self, prompt: String) -> BoxFuture<'_, Result<Delegated, ToolError>> {
        Box::pin(async move { self.run_subagent(prompt).await.map_err(|error| error.message.into()) })
    }

    fn allow_for_turn(&self, rules: Vec<String>) {
        self.pipeline.session.root().granted_for_turn.lock().extend(rules);
    }

    fn set_tasks(&self, tasks: Vec<Task>) -> Result<(), ToolError> {
        self.pipeline.session.update(|state| state.tasks = tasks).map_err(|error| error.message.into())
    }
}

impl CallLiaison {
    async fn run_subagent(&self, prompt: String) -> Result<Delegated, Error> {
        let (session, host) = self.pipeline.host.subagent(self.card.id)?;
        self.card.show(CallState::Delegating { subagent: session.id });
        let mut claim = session.claim()?;
        claim.add_user_message(UserMessage::new(prompt))?;
        claim.start_turn(host.clone());
        if self.cancel.run_until_cancelled(session.rest()).await.is_none() {
            session.stop();
            session.rest().await;
        }
        host.dismiss().await;
        let answer = match session.view().activity {
            _ if self.cancel.is_cancelled() => Err("Interrupted: the user stopped the subagent.".to_owned()),
            Activity::Failed { error } => Err(format!("The subagent failed: {error}")),
            _ => Ok(session.history.lock().await.last_words()),
        };
        Ok(Delegated { conversation: session.id, answer })
    }
}

impl Session {
    /// The result of a call that the rules, with `granted`, allow unasked. It gets no card, so one
    /// that may change something is not run, and gives `None`. The caller holds the claim.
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

        *self.granted_for_turn.lock() = granted.to_vec();
        let prepared = pipeline.prepare(&call).await;
        self.granted_for_turn.lock().clear();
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
