//! Slash commands.

use std::sync::Arc;

use belay_agent::UserMessage;
use belay_project::{Piece, Playbook};
use belay_protocol::{CallStatus, SlashCommand};
use belay_tools::blocking;
use serde_json::json;

use crate::conversations::OpenConversation;
use crate::projects::OpenProject;
use crate::{Called, Result, Service, invalid};

impl Service {
    pub(crate) async fn list_commands(self: &Arc<Self>, project: &str) -> Result<Vec<SlashCommand>> {
        let open = self.project(project)?;
        let view = |playbook: Playbook| {
            let about = [playbook.fault.unwrap_or(&playbook.description).to_owned()].into_iter();
            SlashCommand {
                description: about.chain(playbook.caveat()).collect::<Vec<_>>().join(" "),
                source: open.project.display(&playbook.file),
                name: playbook.name,
                argument_hint: playbook.argument_hint,
                shadowed: playbook.shadowed,
            }
        };
        let mut commands: Vec<_> = playbooks_of(&open).await.into_iter().map(view).collect();
        for prompt in self.mcp_prompts(project) {
            let shadowed = commands.iter().any(|command| command.name == prompt.name);
            commands.push(SlashCommand { shadowed, ..prompt });
        }
        commands.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(commands)
    }

    /// What the person typed, with what it stands for if it names a command or files.
    pub(crate) async fn expand(
        self: &Arc<Self>,
        open: &Arc<OpenConversation>,
        text: String,
    ) -> Result<UserMessage> {
        let Some(line) = text.trim().strip_prefix('/') else {
            return Ok(self.with_mentions(open, text).await);
        };
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let playbooks = playbooks_of(&open.project).await;
        let Some(playbook) = playbooks.iter().find(|playbook| playbook.name == name && !playbook.shadowed)
        else {
            return Ok(match self.mcp_prompt(&open.project.path, name, arguments).await {
                Some(sent) => UserMessage { sent: Some(sent?), ..UserMessage::new(text) },
                None => self.with_mentions(open, text).await,
            });
        };
        let not_sent = |why: &str| invalid(format!("/{name} was not sent. {why}"));
        if let Some(fault) = playbook.fault {
            return Err(not_sent(fault));
        }

        let granted: Vec<_> = playbook.allowed.iter().cloned().chain(playbook.helper_rule()).collect();
        let (mut body, mut mentioned) = (String::new(), Vec::new());
        for piece in playbook.fill_in(arguments.trim(), &open.project.project, open.session.id) {
            match piece {
                Piece::Text(text) => {
                    mentioned.extend(belay_project::mentioned_files(&text));
                    body += &text;
                }
                Piece::Command(command) => {
                    let output = self.output_of(open, &command, &granted).await;
                    body += output
                        .map_err(|error| not_sent(&format!("`{command}`: {}", error.message)))?
                        .trim_end();
                }
            }
        }
        if body.trim().is_empty() {
            return Err(not_sent("It holds no text."));
        }
        let sent = playbook.heading() + &body + &self.mentioned_files(open, mentioned, &granted).await;
        Ok(UserMessage { sent: Some(sent), granted, ..UserMessage::new(text) })
    }

    async fn output_of(
        self: &Arc<Self>,
        open: &Arc<OpenConversation>,
        command: &str,
        granted: &[String],
    ) -> Result<String> {
        let input = json!({"command": command});
        let model = self.model_if_any(&open.project).await;
        let output = open.session.read_unasked(self.host(open), model, "Bash", &input, granted).await?;
        if let Some(output) = output {
            return Ok(output);
        }
        // What may change files needs a card to be undone from, and this turn has not begun.
        let aside = self.new_trial(&open.project.path, open.session.mode())?;
        aside.session.take_rules_of(&open.session, granted);
        let call =
            aside.session.claim()?.start_call(self.host(&aside), "Bash".to_owned(), input.to_string())?;
        let called = self.finish_trial(call).await;
        aside.close().await;
        let Called { outcome, result } = called?;
        if outcome.status == CallStatus::Succeeded { Ok(result.text) } else { Err(invalid(result.text)) }
    }

    async fn with_mentions(self: &Arc<Self>, open: &Arc<OpenConversation>, text: String) -> UserMessage {
        let files = self.mentioned_files(open, belay_project::mentioned_files(&text), &[]).await;
        UserMessage { sent: (!files.is_empty()).then(|| format!("{text}{files}")), ..UserMessage::new(text) }
    }
}

async fn playbooks_of(open: &OpenProject) -> Vec<Playbook> {
    let project = open.project.clone();
    let mut playbooks = blocking(move || project.skills_and_commands()).await;
    playbooks.retain(|playbook| playbook.for_person);
    playbooks
}
