//! The tools that a conversation gets, and trying them without a model.

use std::sync::Arc;

use belay_agent::{Outfit, ShellFacts};
use belay_protocol::{Check, Mode, ModelView, Outcome, ToolListing};
use belay_providers::ModelInfo;
use belay_tools::{Filter, Pool, Registry};

use crate::conversations::OpenConversation;
use crate::settings::ToolSettings;
use crate::{FrontEnd, Result, Service, storage};

const SIMPLE_TOOLS: [&str; 3] = ["Bash", "Edit", "Read"];
/// With no model to go by, no budget shrinks.
const AMPLE_CONTEXT: usize = 1_000_000;

pub struct Called {
    pub outcome: Outcome,
    pub result: ModelView,
}

impl Service {
    pub async fn list_tools(self: &Arc<Self>, project: &str) -> Result<Vec<ToolListing>> {
        let open = self.imagined_conversation(project, Mode::Ask)?;
        Ok(self.outfit(&open, None).await?.registry.listings())
    }

    pub async fn check(
        self: &Arc<Self>,
        project: &str,
        mode: Mode,
        tool: &str,
        input: &str,
    ) -> Result<Check> {
        let open = self.imagined_conversation(project, mode)?;
        open.session.check(self.outfit(&open, None).await?, tool, input).await
    }

    /// Runs one call as a conversation of its own, which is kept only if there is something to
    /// undo or to open.
    pub async fn call(
        self: &Arc<Self>,
        project: &str,
        mode: Mode,
        tool: String,
        input: String,
    ) -> Result<Called> {
        let open = self.conversation(self.new_conversation(project, mode)?.id)?;
        let outfit = self.outfit(&open, None).await?;
        let call = open.session.claim()?.run_call(outfit, tool, input).await?;
        let outcome = self
            .shared
            .store
            .call_facts(call)?
            .ok_or_else(|| storage("The call's result was lost."))?
            .outcome;
        let result = open.session.model_view(call)?;
        if outcome.changes.is_none() && outcome.saved.is_none() {
            self.delete_conversation(call.conversation).await?;
        }
        Ok(Called { outcome, result })
    }

    pub(crate) async fn outfit(&self, open: &OpenConversation, model: Option<&ModelInfo>) -> Result<Outfit> {
        let project = &open.project.project;
        project.secrets.add_values(self.keys_in(&self.environment));
        let settings = ToolSettings::read(&project.places, &self.environment);
        let only = match self.shared.store.opening(open.session.id)? {
            Some(opening) => {
                let names = opening.tools.into_iter().map(|tool| tool.name).collect();
                Some((names, "not among the tools that this conversation started with".to_owned()))
            }
            None if self.options.simple && open.project.tour.is_none() => {
                Some((SIMPLE_TOOLS.map(String::from).into(), "left out by --simple".to_owned()))
            }
            None => None,
        };
        let filter = Filter {
            policy: project.policy(),
            images: model.is_none_or(|model| model.images),
            switched_off: settings.switched_off,
            only,
        };
        let shell = open.shell.clone();
        Ok(Outfit {
            registry: Registry::new(
                Pool { built_in: belay_builtins::pool(&shell), others: Vec::new() },
                filter,
            ),
            budgets: settings.budgets,
            context_tokens: model.map_or(AMPLE_CONTEXT, |model| model.context as usize),
            attended: self.front_end != FrontEnd::Headless,
            shell: Box::new(move || ShellFacts {
                working_directory: shell.working_directory(),
                has_running_jobs: shell.jobs().iter().any(|job| job.running),
            }),
        })
    }
}
