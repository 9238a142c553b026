//! Listing tools, switching them, and trying them without a model.

use std::sync::Arc;

use belay_protocol::{Activity, Check, EntryId, Mode, ModelView, Outcome, RuleFile, ToolListing};
use belay_store::ConversationState;

use crate::conversations::OpenConversation;
use crate::{Result, Service, invalid};

pub struct Called {
    pub outcome: Outcome,
    pub result: ModelView,
}

impl Called {
    /// There is something to undo or to open.
    pub(crate) fn is_worth_keeping(&self) -> bool {
        self.outcome.changes.is_some() || self.outcome.saved.is_some()
    }
}

impl Service {
    pub async fn list_tools(self: &Arc<Self>, project: &str) -> Result<Vec<ToolListing>> {
        let open = self.imagined_conversation(project, Mode::Ask)?;
        Ok(self.host(&open).outfit(None)?.registry.listings())
    }

    /// Off goes in the project's local settings. On takes the name out of each file of Belay's.
    pub(crate) fn switch_tool(self: &Arc<Self>, project: &str, tool: String, on: bool) -> Result<()> {
        let (open, key, tool) = (self.project(project)?, &["disabledTools"], &tool.into());
        let file = |file| open.project.places.settings_file(file);
        if !on {
            return belay_settings::add_to_list(&file(RuleFile::Local), key, tool).map_err(invalid);
        }
        let files = [RuleFile::Local, RuleFile::Project, RuleFile::User].map(file);
        let remove =
            |file: &std::path::PathBuf| belay_settings::remove_from_list(file, key, tool).map_err(invalid);
        files.iter().filter(|file| file.exists()).try_for_each(remove)
    }

    pub async fn check(
        self: &Arc<Self>,
        project: &str,
        mode: Mode,
        tool: &str,
        input: &str,
    ) -> Result<Check> {
        let open = self.imagined_conversation(project, mode)?;
        open.session.check(self.host(&open), tool, input).await
    }

    /// A conversation for calls that no model makes. It is in no list until one changes a file.
    pub(crate) fn new_trial(self: &Arc<Self>, project: &str, mode: Mode) -> Result<Arc<OpenConversation>> {
        self.create_conversation(project, ConversationState { mode, trial: true, ..Default::default() })
    }

    /// Starts one call, as a conversation of its own.
    pub(crate) fn start_call(
        self: &Arc<Self>,
        project: &str,
        mode: Mode,
        tool: String,
        input: String,
    ) -> Result<EntryId> {
        let open = self.new_trial(project, mode)?;
        open.session.claim()?.start_call(self.host(&open), tool, input)
    }

    /// Runs one call to its end.
    pub async fn call(
        self: &Arc<Self>,
        project: &str,
        mode: Mode,
        tool: String,
        input: String,
    ) -> Result<Called> {
        self.finish_trial(self.start_call(project, mode, tool, input)?).await
    }

    /// The call's conversation is kept only if there is something to undo or to open.
    pub(crate) async fn finish_trial(self: &Arc<Self>, call: EntryId) -> Result<Called> {
        let called = self.finish_call(call).await?;
        if !called.is_worth_keeping() {
            self.delete_conversation(call.conversation).await?;
        }
        Ok(called)
    }

    pub(crate) async fn finish_call(self: &Arc<Self>, call: EntryId) -> Result<Called> {
        let session = self.conversation(call.conversation)?.session.clone();
        session.rest().await;
        if let Activity::Failed { error } = session.view().activity {
            return Err(error);
        }
        let outcome =
            self.shared.store.call_facts(call)?.ok_or_else(|| invalid("The call was stopped."))?.outcome;
        Ok(Called { outcome, result: session.model_view(call)? })
    }
}
