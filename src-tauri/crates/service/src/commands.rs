//! Slash commands.

use std::sync::Arc;

use belay_agent::UserMessage;
use belay_protocol::SlashCommand;

use crate::conversations::OpenConversation;
use crate::{Result, Service};

impl Service {
    pub(crate) async fn list_commands(self: &Arc<Self>, _project: &str) -> Result<Vec<SlashCommand>> {
        Ok(Vec::new())
    }

    /// What the person typed, with what it stands for if it names a command.
    pub(crate) async fn expand(
        self: &Arc<Self>,
        _open: &Arc<OpenConversation>,
        text: String,
    ) -> Result<UserMessage> {
        Ok(UserMessage::new(text))
    }
}
