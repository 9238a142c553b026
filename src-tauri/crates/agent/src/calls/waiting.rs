//! Calls that wait for the person, and the person's answers.

use std::collections::HashMap;
use std::sync::Arc;

use belay_protocol::{Activity, Answer, EntryId, Error, ErrorCode};
use belay_tools::{Consent, Question};
use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::Session;

#[derive(Default)]
pub struct Waiting {
    questions: Mutex<HashMap<EntryId, Open>>,
    snapshots: Mutex<HashMap<EntryId, oneshot::Sender<()>>>,
}

struct Open {
    question: Arc<Question>,
    reply: oneshot::Sender<Consent>,
}

impl Waiting {
    pub fn question(&self, call: EntryId) -> Result<Arc<Question>, Error> {
        self.questions.lock().get(&call).map(|open| open.question.clone()).ok_or_else(no_longer_waiting)
    }

    /// Has every waiting call judged again, because the rules or the mode changed.
    pub fn reconsider(&self) {
        for (_, open) in self.questions.lock().drain() {
            open.reply.send(Consent::Reconsider).ok();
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
        let remembers = matches!(answer, Answer::Conversation | Answer::Always);
        // Taken out first: saving a rule has all that still wait judged again.
        let answered: Vec<_> = calls
            .iter()
            .filter_map(|call| Some((*call, self.waiting.questions.lock().remove(call)?)))
            .collect();
        match answer {
            Answer::Conversation => self.granted.lock().extend(rules),
            Answer::Always => {
                if let Err(error) = self.project.always_allow(&rules) {
                    self.waiting.questions.lock().extend(answered);
                    return Err(error);
                }
            }
            Answer::Once | Answer::Deny { .. } => {}
        }
        for (_, open) in answered {
            let consent = match answer {
                Answer::Deny { reason } => Consent::Denied { reason: reason.clone() },
                _ => Consent::Given,
            };
            open.reply.send(consent).ok();
        }
        if remembers {
            self.waiting.reconsider();
        }
        Ok(())
    }

    /// The question can be answered from now until the future is dropped.
    pub(super) fn wait_for_answer(&self, call: EntryId, question: Question) -> impl Future<Output = Consent> {
        let (reply, answer) = oneshot::channel();
        let mut questions = self.waiting.questions.lock();
        questions.insert(call, Open { question: Arc::new(question), reply });
        self.set_activity(Activity::Asking);
        let withdrawal = Withdrawal { session: self, call };
        async move {
            let _withdrawal = withdrawal;
            answer.await.unwrap_or(Consent::Reconsider)
        }
    }
}

struct Withdrawal<'a> {
    session: &'a Session,
    call: EntryId,
}

impl Drop for Withdrawal<'_> {
    fn drop(&mut self) {
        let mut questions = self.session.waiting.questions.lock();
        questions.remove(&self.call);
        if questions.is_empty() {
            self.session.set_activity(Activity::Working);
        }
    }
}

fn no_longer_waiting() -> Error {
    Error::new(ErrorCode::NotFound, "That call no longer waits for an answer.")
}
