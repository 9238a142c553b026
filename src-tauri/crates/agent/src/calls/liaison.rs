//! Answers what a running call asks of its conversation.

use std::sync::Arc;

use belay_protocol::{Activity, CallState, Error, Form, FormAnswer, Progress, Task};
use belay_tools::{Delegated, Liaison, NotRun, Prepared, ToolError};
use futures::future::BoxFuture;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{CardHandle, Pipeline};
use crate::UserMessage;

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
