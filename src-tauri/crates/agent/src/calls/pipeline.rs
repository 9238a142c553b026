//! One call's way from the model's text to the tool's output.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::{Duration, Instant};

use belay_permissions::Effect;
use belay_protocol::message::ToolCall;
use belay_protocol::{CallState, Changes, Check, EntryId, Error, ErrorCode, Intent, Progress, Verdict};
use belay_store::Permission;
use belay_tools::{
    Approved, Context, Manner, NotRun, Offer, Output, Prepared, SeenFiles, ToolError, generic_intent,
};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::CardHandle;
use super::keeper::Keeper;
use super::tracking::Watch;
use crate::{Outfit, Session};

/// Enough of a command or path for any card. The dialog shows the whole.
const TARGET_CHARACTERS: usize = 2000;

pub(crate) struct Pipeline {
    pub session: Arc<Session>,
    pub outfit: Outfit,
    pub seen: Arc<SeenFiles>,
    pub cancel: CancellationToken,
}

/// A call whose input has fully arrived.
#[derive(Clone)]
pub(crate) struct Arrived {
    pub card: CardHandle,
    pub call_id: String,
    input: Result<Arc<Value>, ToolError>,
}

pub(crate) struct Executed {
    pub context: Context,
    /// Absent when Stop came before the call could start.
    pub output: Option<Result<Output, NotRun>>,
    pub permission: Option<Permission>,
    pub changes: Option<Changes>,
    pub took: Duration,
}

impl Pipeline {
    pub fn new(
        session: Arc<Session>,
        outfit: Outfit,
        seen: Arc<SeenFiles>,
        cancel: CancellationToken,
    ) -> Arc<Self> {
        Arc::new(Self { session, outfit, seen, cancel })
    }

    pub fn card(&self, id: EntryId, tool: &str, input: &Value) -> CardHandle {
        let own = self.outfit.registry.find(tool).ok();
        let own = own.and_then(|tool| catch_unwind(AssertUnwindSafe(|| tool.intent(input))).ok());
        let Intent { target, note, group } = own.unwrap_or_else(|| generic_intent(input));
        let inside = self.session.project.path.join("");
        let tidy = |text: String| {
            let relative = inside.to_str().and_then(|inside| text.strip_prefix(inside));
            belay_text::shorten(relative.filter(|rest| !rest.is_empty()).unwrap_or(&text), TARGET_CHARACTERS)
        };
        let intent = Intent { target: tidy(target), note: note.map(tidy), group };
        CardHandle {
            id,
            tool: tool.to_owned(),
            intent,
            batch: None,
            shared: Some(self.session.shared.clone()),
        }
    }

    pub fn receive(&self, id: EntryId, call: ToolCall) -> Arrived {
        let text = if call.input.trim().is_empty() { "{}" } else { &call.input };
        let input = serde_json::from_str(text).map(Arc::new).map_err(|error| {
            ToolError(format!(
                "The input is not valid JSON ({error}). Call {} again with one JSON object.",
                call.name
            ))
        });
        Arrived {
            card: self.card(id, &call.name, input.as_deref().unwrap_or(&Value::Null)),
            call_id: call.id,
            input,
        }
    }

    pub async fn prepare(&self, call: &Arrived) -> Result<Prepared, ToolError> {
        let tool = self.outfit.registry.find(&call.card.tool)?.clone();
        let context = self.context(&call.card, self.cancel.clone());
        Prepared::new(tool, call.input.clone()?, &context, &self.keeper(&call.card)).await
    }

    pub async fn check(&self, tool: &str, input: &str) -> Result<Check, Error> {
        if let Some(reason) = self.outfit.registry.reason_left_out(tool) {
            return Ok(Check { verdict: Verdict::Deny, reason: format!("{tool} is {reason}.") });
        }
        let call = ToolCall { id: String::new(), name: tool.to_owned(), input: input.to_owned(), raw: None };
        let prepared = self.prepare(&self.receive(EntryId::default(), call)).await;
        let prepared = prepared.map_err(|error| Error::new(ErrorCode::Invalid, error))?;
        let decision = prepared.decision();
        let reason =
            Vec::from_iter([&decision.reason].into_iter().chain(&decision.warnings).cloned()).join(" ");
        Ok(Check { verdict: decision.verdict, reason })
    }

    /// Asks if need be, waits for `turn`, and runs the call.
    pub async fn execute(
        &self,
        card: &CardHandle,
        prepared: Result<Prepared, ToolError>,
        turn: impl Future<Output = ()>,
        cancel: CancellationToken,
    ) -> Executed {
        let context = self.context(card, cancel.clone());
        let mut executed =
            Executed { context, output: None, permission: None, changes: None, took: Duration::ZERO };
        let admitted = async {
            let approved = self.admit(card, prepared?, &mut executed).await?;
            if approved.was_asked() {
                card.show(CallState::Queued);
            }
            turn.await;
            let watch = Watch::start(self, card, approved.call()).await?;
            Ok((approved, watch))
        };
        let (approved, watch) = match cancel.run_until_cancelled(admitted).await {
            None => return executed,
            Some(Ok(admitted)) => admitted,
            Some(Err(not_run)) => return Executed { output: Some(Err(not_run)), ..executed },
        };

        let decision = approved.call().decision();
        executed.context.manner = if decision.read_only { Manner::Parallel } else { Manner::Alone };
        executed.context.confinement = decision.sandboxed.then(|| self.session.project.sandbox());
        card.show(CallState::Running { progress: Progress::default() });
        let started = Instant::now();
        executed.output = Some(approved.run(executed.context.clone(), &self.keeper(card)).await);
        executed.took = started.elapsed();
        executed.changes = watch.finish().await;
        executed
    }

    async fn admit(
        &self,
        card: &CardHandle,
        prepared: Prepared,
        executed: &mut Executed,
    ) -> Result<Approved, NotRun> {
        let named = prepared.effects().iter().filter_map(|effect| match effect {
            Effect::Read(path) | Effect::Write(path) => Some(path.clone()),
            _ => None,
        });
        let secrets = &self.session.project.secrets;
        secrets.notice(&named.collect::<Vec<_>>());
        executed.context.secrets = secrets.current().await;

        let reason = prepared.decision().reason.clone();
        let passed = prepared.pass_gate(&executed.context, &self.keeper(card)).await;
        executed.permission = match &passed {
            Ok(approved) => {
                let reason = approved.call().decision().reason.clone();
                Some(Permission { allowed: true, asked: approved.was_asked(), reason })
            }
            Err(NotRun::Refused { asked, .. }) => Some(Permission { allowed: false, asked: *asked, reason }),
            Err(NotRun::Invalid(_)) => None,
        };
        passed
    }

    fn keeper<'a>(&'a self, card: &'a CardHandle) -> Keeper<'a> {
        Keeper { session: &self.session, card }
    }

    fn context(&self, card: &CardHandle, cancel: CancellationToken) -> Context {
        let (project, shared, outfit) = (&self.session.project, &self.session.shared, &self.outfit);
        let tool = outfit.registry.find(&card.tool).ok().map(Arc::as_ref);
        Context {
            call: card.id,
            project: project.path.clone(),
            home: project.places.home.as_deref().map(Arc::from),
            offer: Offer { policy: project.policy(), ..outfit.registry.offer().clone() },
            cancel,
            limit: outfit.budgets.for_result(tool, outfit.context_tokens),
            attended: outfit.attended,
            manner: Manner::Parallel,
            confinement: None,
            seen: self.seen.clone(),
            notes: self.session.notes.clone(),
            reporter: Arc::new(card.clone()),
            journal: shared.journal.as_path().into(),
            spills: shared.spills.clone(),
            secrets: project.secrets.last_known(),
        }
    }
}
