//! Messages that wait for a turn to end, or for its next round.

use belay_protocol::{Activity, Error, ErrorCode, Queued};

use crate::{Claim, Session, UserMessage};

impl Session {
    /// A message that steers goes to the model with the turn's next request.
    pub fn enqueue(&self, message: UserMessage, steer: bool) -> Result<(), Error> {
        if message.text.trim().is_empty() {
            return Err(Error::new(ErrorCode::Invalid, "The message is empty."));
        }
        self.queue.lock().push((message, steer));
        self.announce();
        Ok(())
    }

    /// Gives back all that waits.
    pub fn take_queue(&self) -> Vec<String> {
        let texts = self.queue.lock().drain(..).map(|(message, _)| message.text).collect();
        self.announce();
        texts
    }

    /// The last turn was neither stopped nor failed.
    pub fn ended_by_itself(&self) -> bool {
        !self.cancel.lock().is_cancelled() && !matches!(self.view().activity, Activity::Failed { .. })
    }

    pub(crate) fn queued(&self) -> Vec<Queued> {
        self.queue
            .lock()
            .iter()
            .map(|(message, steer)| Queued { text: message.text.clone(), steer: *steer })
            .collect()
    }
}

impl Claim {
    /// Adds the oldest message that waits, or the oldest that steers. Says whether there was one.
    pub(crate) fn add_queued(&mut self, only_steering: bool) -> Result<bool, Error> {
        let next = self.session.queue.lock().extract_if(.., |(_, steer)| *steer || !only_steering).next();
        next.map(|(message, _)| self.add_user_message(message)).transpose().map(|added| added.is_some())
    }
}
