//! Calls that wait for the person, and the person's answers. Subagents share their parent's.

use std::collections::HashMap;
use std::sync::Arc;

use belay_protocol::{Activity, Answer, EntryId, Error, ErrorCode, FormAnswer};
use belay_tools::{Consent, Gatekeeper, Question};
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

use crate::Session;

#[derive(Default)]
pub struct Waiting {
    open: Mutex<HashMap<EntryId, Open>>,
    snapshots: Mutex<HashMap<EntryId, oneshot::Sender<()>>>,
    rule_changes: watch::Sender<()>,
}

enum Open {
    Approval(Arc<Question>, oneshot::Sender<Consent>),
    Form(oneshot::Sender<FormAnswer>),
}

impl Waiting {
    pub fn question(&self, call: EntryId) -> Result<Arc<Question>, Error> {
        match self.open.lock().get(&call) {
            Some(Open::Approval(question, _)) => Ok(question.clone()),
            _ => Err(no_longer_waiting()),
        }
    }

    /// Has every waiting call judged again, because the rules or the mode may have changed.
    pub fn reconsider(&self) {
        self.rule_changes.send_replace(());
    }

    /// A question that still stands stays open throughout, so that no answer finds it gone.
    pub(super) async fn withdraw_once_outdated(&self, question: &Question, keeper: &dyn Gatekeeper) {
        let mut rule_changes = self.rule_changes.subscribe();
        while !question.is_outdated(keeper).await {
            rule_changes.changed().await.ok();
        }
        self.open.lock().remove(&question.context.call);
    }

    pub fn answer_form(&self, call: EntryId, answer: FormAnswer) -> Result<(), Error> {
        match self.open.lock().extract_if(|id, open| *id == call && matches!(open, Open::Form(_))).next() {
            Some((_, Open::Form(reply))) => reply.send(answer).map_err(|_| no_longer_waiting()),
            _ => Err(no_longer_waiting()),
        }
    }

    pub fn run_without_undo(&self, call: EntryId) -> Result<(), Error> {
        let skip = self.snapshots.lock().remove(&call);
        skip.and_then(|skip| skip.send(()).ok()).ok_or_else(no_longer_waiting)
    }

    /// Resolves when the person chooses not to wait for the first snapshot.
    pub(super) fn snapshot_skipped(&self, call: EntryId) -> oneshot::Receiver<()> {
        let (skip, skipped) = oneshot::channel();
        let mut snapshots = self.snapshots.lock();
        snapshots.retain(|_, skip| !skip.is_closed());
        snapshots.insert(call, skip);
        skipped
    }
}

impl Session {
    /// An answer for a call that no longer waits is an error only if none of them does.
    pub fn answer(&self, calls: &[EntryId], answer: &Answer) -> Result<(), Error> {
        let questions: Vec<_> = calls.iter().filter_map(|call| self.waiting.question(*call).ok()).collect();
        if questions.is_empty() {
            return Err(no_longer_waiting());
        }
        let rules: Vec<_> =
            questions.iter().flat_map(|question| question.call.decision().rules.clone()).collect();
        // Held meanwhile: saving a rule has all that still wait judged again.
        let mut open = self.waiting.open.lock();
        match answer {
            Answer::Conversation => self.root().granted.lock().extend(rules),
            Answer::Always => self.project.always_allow(&rules)?,
            Answer::Once | Answer::Deny { .. } => {}
        }
        for (_, answered) in
            open.extract_if(|id, open| calls.contains(id) && matches!(open, Open::Approval(..)))
        {
            let consent = match answer {
                Answer::Deny { reason } => Consent::Denied { reason: reason.clone() },
                _ => Consent::Given,
            };
            if let Open::Approval(_, reply) = answered {
                reply.send(consent).ok();
            }
        }
        drop(open);
        if matches!(answer, Answer::Conversation | Answer::Always) {
            self.waiting.reconsider();
        }
        Ok(())
    }

    pub(super) fn wait_for_answer(
        &self,
        call: EntryId,
        question: Arc<Question>,
    ) -> impl Future<Output = Consent> {
        self.wait(call, |reply| Open::Approval(question, reply), Consent::Reconsider)
    }

    pub(super) fn wait_for_form(&self, call: EntryId) -> impl Future<Output = FormAnswer> {
        self.wait(call, Open::Form, FormAnswer::Cancel)
    }

    /// The call can be answered from now until the future is dropped.
    fn wait<T>(
        &self,
        call: EntryId,
        open: impl FnOnce(oneshot::Sender<T>) -> Open,
        if_withdrawn: T,
    ) -> impl Future<Output = T> {
        let (reply, answer) = oneshot::channel();
        self.change_open(|all| drop(all.insert(call, open(reply))));
        let withdrawal = Withdrawal { session: self, call };
        async move {
            let _withdrawal = withdrawal;
            answer.await.unwrap_or(if_withdrawn)
        }
    }

    fn change_open(&self, change: impl FnOnce(&mut HashMap<EntryId, Open>)) {
        let mut open = self.waiting.open.lock();
        change(&mut open);
        let activity = |asks| if asks { Activity::Asking } else { Activity::Working };
        self.root().set_activity(activity(!open.is_empty()));
        if self.parent.is_some() {
            self.set_activity(activity(open.keys().any(|call| call.conversation == self.id)));
        }
    }
}

struct Withdrawal<'a> {
    session: &'a Session,
    call: EntryId,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        self.session.change_open(|open| drop(open.remove(&self.call)));
    }
}

fn no_longer_waiting() -> Error {
    Error::new(ErrorCode::NotFound, "That call no longer waits for an answer.")
}
