//! Slash commands.

use std::collections::BTreeSet;
use std::sync::Arc;

use belay_agent::UserMessage;
use belay_project::{Piece, Playbook};
use belay_protocol::{CallStatus, SlashCommand};
use belay_tools::blocking;
use serde_json::json;

use crate::conversations::OpenConversation;
use crate::projects::OpenProject;
use crate::{Result, Service, invalid};

const MOST_ATTACHED_FILES: usize = 10;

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

    /// What the person typed, with what it stands for if it names a command.
    pub(crate) async fn expand(
        self: &Arc<Self>,
        open: &Arc<OpenConversation>,
        text: String,
    ) -> Result<UserMessage> {
        let Some(line) = text.trim().strip_prefix('/') else { return Ok(UserMessage::new(text)) };
        let (name, arguments) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        let playbooks = playbooks_of(&open.project).await;
        let Some(playbook) = playbooks.iter().find(|playbook| playbook.name == name && !playbook.shadowed)
        else {
            let sent = self.mcp_prompt(&open.project.path, name, arguments).await.transpose()?;
            return Ok(UserMessage { sent, ..UserMessage::new(text) });
        };
        let not_sent = |why: &str| invalid(format!("/{name} was not sent. {why}"));
        if let Some(fault) = playbook.fault {
            return Err(not_sent(fault));
        }

        let granted: Vec<_> = playbook.allowed.iter().cloned().chain(playbook.helper_rule()).collect();
        let (mut body, mut mentioned) = (String::new(), BTreeSet::new());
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
        let sent = playbook.heading() + &body + &self.attachments(open, mentioned, &granted).await;
        Ok(UserMessage { sent: Some(sent), granted, ..UserMessage::new(text) })
    }

    async fn output_of(
        self: &Arc<Self>,
        open: &Arc<OpenConversation>,
        command: &str,
        granted: &[String],
    ) -> Result<String> {
        let input = json!({"command": command});
        if let Some(output) = open.session.read_unasked(self.host(open), "Bash", &input, granted).await? {
            return Ok(output);
        }
        // What may change files needs a card to be undone from, and this turn has not begun.
        let aside = self.conversation(self.new_conversation(&open.project.path, open.session.mode())?.id)?;
        aside.session.take_rules_of(&open.session, granted);
        let call =
            aside.session.claim()?.start_call(self.host(&aside), "Bash".to_owned(), input.to_string())?;
        aside.session.rest().await;
        aside.close().await;
        let status = self.shared.store.call_facts(call)?.map(|facts| facts.outcome.status);
        let output = aside.session.model_view(call)?.text;
        if status == Some(CallStatus::Succeeded) { Ok(output) } else { Err(invalid(output)) }
    }

    /// A word after `@` that names no file is only a word.
    async fn attachments(
        self: &Arc<Self>,
        open: &Arc<OpenConversation>,
        mentioned: BTreeSet<String>,
        granted: &[String],
    ) -> String {
        let project = &open.project.project;
        let is_file = |name: &String| match (name.strip_prefix("~/"), &project.places.home) {
            (Some(rest), Some(home)) => home.join(rest).is_file(),
            _ => project.path.join(name).is_file(),
        };
        let mut text = String::new();
        for name in mentioned.into_iter().filter(is_file).take(MOST_ATTACHED_FILES) {
            let input = json!({"file_path": name});
            text += &match open.session.read_unasked(self.host(open), "Read", &input, granted).await {
                Ok(Some(lines)) => format!("\n\n[{name}]\n{lines}"),
                _ => format!("\n\n[{name} is not attached. Read it if you need it.]"),
            };
        }
        text
    }
}

async fn playbooks_of(open: &OpenProject) -> Vec<Playbook> {
    let project = open.project.clone();
    let mut playbooks = blocking(move || project.skills_and_commands()).await;
    playbooks.retain(|playbook| playbook.for_person);
    playbooks
}
