use std::sync::Arc;

use belay_permissions::Effect;
use belay_project::{Piece, Playbook, Project};
use belay_protocol::Intent;
use belay_text::Limit;
use belay_tools::{Body, Context, Offer, Output, Tool, ToolError};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::files::list_some;

/// What the list of skills may add to every request.
const LISTING_BYTES: usize = 3000;
/// Less of a description than this says nothing.
const LEAST_DESCRIPTION_BYTES: usize = 20;
const MOST_NAMES_IN_ERROR: usize = 500;

pub struct Skill {
    project: Arc<Project>,
    skills: Vec<Playbook>,
}

#[derive(Clone, Deserialize, JsonSchema)]
pub struct Input {
    skill: String,
    args: Option<String>,
}

impl Skill {
    pub fn of(project: &Arc<Project>) -> Self {
        let mut skills = project.skills();
        skills.retain(|skill| skill.for_model && !skill.shadowed);
        Self { project: project.clone(), skills }
    }

    /// Names come first. The descriptions share what is left, and a short one leaves more for the rest.
    fn listing(&self) -> String {
        let mut left = LISTING_BYTES;
        let mut listed = Vec::new();
        for skill in &self.skills {
            let Some(after) = left.checked_sub("\n".len() + skill.name.len()) else { break };
            left = after;
            listed.push(skill);
        }
        listed.sort_by_key(|skill| skill.description.len());
        let mut lines = Vec::new();
        for (done, skill) in listed.iter().enumerate() {
            let bytes = left / (listed.len() - done);
            let about = format!(": {}", skill.description);
            let about = if bytes < LEAST_DESCRIPTION_BYTES {
                ""
            } else {
                Limit { bytes, ..Limit::NONE }.head(&about)
            };
            left -= about.len();
            lines.push(format!("\n{}{about}", skill.name));
        }
        lines.sort();
        if listed.len() < self.skills.len() {
            lines.push(format!("\n{} more: an unknown name lists them.", self.skills.len() - listed.len()));
        }
        lines.concat()
    }
}

impl Tool for Skill {
    type Input = Input;
    const NAME: &'static str = "Skill";
    const SAFETY: &'static str = "Only reads a skill";

    fn description(&self, _: &Offer) -> String {
        format!(
            "Returns a skill's folder and instructions. Use it first when one fits the task:{}",
            self.listing()
        )
    }

    fn disabled(&self, _: &Offer) -> Option<String> {
        self.skills.is_empty().then(|| "there are no skills for it".to_owned())
    }

    fn intent(&self, input: &Value) -> Intent {
        let target = input["skill"].as_str().unwrap_or_default().to_owned();
        Intent { target, note: input["args"].as_str().map(String::from), group: None }
    }

    async fn effects(&self, _: &Input, _: &Context) -> Vec<Effect> {
        Vec::new()
    }

    async fn call(&self, input: Input, context: Context) -> Result<Output, ToolError> {
        let Some(skill) = self.skills.iter().find(|skill| skill.name == input.skill) else {
            let names = list_some(self.skills.iter().map(|skill| &skill.name), MOST_NAMES_IN_ERROR);
            return Err(format!("There is no such skill. Use one of: {names}.").into());
        };
        // Not `allowed-tools`: a model must not widen its own rights by picking a skill.
        context.liaison.allow_for_turn(skill.helper_rule().into_iter().collect());
        let pieces = skill.fill_in(&input.args.unwrap_or_default(), &self.project, context.call.conversation);
        let text = pieces.into_iter().map(|piece| match piece {
            Piece::Text(text) => text,
            Piece::Command(command) => format!("[Run this for its output: {command}]"),
        });
        Ok(Output::new(Body::Ordered(skill.heading() + &text.collect::<String>()), "loaded"))
    }
}
