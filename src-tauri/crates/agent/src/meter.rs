//! What a conversation has cost, and how full its context is.

use belay_protocol::message::Message;
use belay_protocol::{Error, Meter};
use belay_providers::Client;
use belay_text::estimate_tokens;

use crate::Claim;
use crate::compaction::pieces;

/// The rest is room for a reply, and for an estimate that falls short.
const FULL_PERCENT: u64 = 80;

impl Claim {
    /// Adds one request to the conversation's meter, and returns its own.
    pub(crate) fn count(&self, client: &Client, usage: belay_providers::Usage) -> Result<Meter, Error> {
        // A key from the keychain or from a command is known only once it has been used.
        self.session.project.secrets.add_values(client.secrets());
        let model = client.model();
        let round = Meter {
            context_used: usage.input + usage.output,
            context_limit: model.context,
            input: usage.input,
            cached: usage.cached,
            output: usage.output,
            dollars: model.prices.map(|prices| prices.dollars(usage)),
        };
        if let Some(parent) = &self.session.parent {
            parent.update(|state| state.meter.add_cost(&round))?;
        }
        self.session.update(|state| {
            state.meter.add_cost(&round);
            (state.meter.context_used, state.meter.context_limit) = (round.context_used, round.context_limit);
        })?;
        Ok(round)
    }

    pub(crate) fn is_nearly_full(&self, client: &Client) -> bool {
        let counted = self.session.stored.lock().state.meter.context_used;
        let since_reply = self
            .history
            .messages
            .iter()
            .rev()
            .take_while(|message| !matches!(message, Message::Assistant(_)));
        let added = tokens_in(since_reply);
        self.history.can_shrink() && (counted + added as u64) * 100 > client.model().context * FULL_PERCENT
    }

    /// After a compaction or on another branch, the provider's last count no longer holds, and what the
    /// model was told of permissions and servers may be gone.
    pub(crate) fn start_afresh(&self) -> Result<(), Error> {
        let opening = self.session.shared.store.opening(self.session.id)?;
        let fixed = opening.map(|opening| format!("{}{}", opening.system, serde_json::json!(opening.tools)));
        let used = estimate_tokens(&fixed.unwrap_or_default()) + tokens_in(self.history.messages.iter());
        self.session.update(|state| {
            state.meter.context_used = used as u64;
            state.told = "unknown".to_owned();
            state.announced.clear();
        })
    }
}

fn tokens_in<'a>(messages: impl Iterator<Item = &'a Message>) -> usize {
    messages.flat_map(pieces).map(|(_, text)| estimate_tokens(text)).sum()
}
