//! Servers' prompts, as slash commands.

use std::time::Duration;

use belay_protocol::SlashCommand;
use serde_json::{Map, Value, json};
use tokio::time::timeout;

use crate::Servers;
use crate::content::text_of;
use crate::server::Server;

/// The turn has not begun, so the person cannot stop it.
const PROMPT_WAIT: Duration = Duration::from_secs(20);

impl Servers {
    pub fn prompts(&self) -> Vec<SlashCommand> {
        let mut commands = Vec::new();
        for server in self.all() {
            commands.extend(server.catalog().prompts.iter().map(|(name, prompt)| SlashCommand {
                name: name.clone(),
                description: belay_text::shorten(prompt["description"].as_str().unwrap_or_default(), 300),
                argument_hint: Some(hint(prompt)).filter(|hint| !hint.is_empty()),
                source: format!("MCP server {}", server.entry.name),
                shadowed: false,
            }));
        }
        commands
    }

    /// The text of a prompt, if there is one of this name.
    pub async fn prompt(&self, name: &str, arguments: &str) -> Option<Result<String, String>> {
        for server in self.all() {
            if let Some((_, prompt)) = server.catalog().prompts.iter().find(|(full, _)| full == name) {
                return Some(fetch(&server, name, prompt, arguments).await);
            }
        }
        None
    }
}

async fn fetch(server: &Server, name: &str, prompt: &Value, typed: &str) -> Result<String, String> {
    let usage = || format!("Write it as: /{name} {}", hint(prompt));
    let params = json!({"name": prompt["name"], "arguments": assign(prompt, typed).ok_or_else(usage)?});
    let result = timeout(PROMPT_WAIT, server.request("prompts/get", params, None)).await;
    let result = result
        .map_err(|_| format!("The MCP server {} gave no answer in {PROMPT_WAIT:?}.", server.entry.name))??;
    let messages = result["messages"].as_array().into_iter().flatten().map(|message| {
        let speaker = if message["role"] == "assistant" { "Assistant: " } else { "" };
        format!("{speaker}{}", text_of(&message["content"]))
    });
    let text = messages.collect::<Vec<_>>().join("\n\n");
    if text.trim().is_empty() { Err(format!("/{name} gave no text.")) } else { Ok(text) }
}

/// Each argument's name, and whether it is required.
fn arguments(prompt: &Value) -> Vec<(&str, bool)> {
    let declared = prompt["arguments"].as_array().into_iter().flatten();
    declared.filter_map(|argument| Some((argument["name"].as_str()?, argument["required"] == true))).collect()
}

fn hint(prompt: &Value) -> String {
    let shown = |(name, required)| if required { format!("<{name}>") } else { format!("[{name}]") };
    arguments(prompt).into_iter().map(shown).collect::<Vec<_>>().join(" ")
}

/// A word or a quoted phrase for each argument in turn. The last takes all that is left.
fn assign(prompt: &Value, typed: &str) -> Option<Map<String, Value>> {
    let (declared, mut assigned, mut rest) = (arguments(prompt), Map::new(), typed.trim());
    for (index, &(name, required)) in declared.iter().enumerate() {
        if rest.is_empty() && !required {
            continue;
        }
        let is_last = index + 1 == declared.len();
        let quoted = ['"', '\''].into_iter().find_map(|quote| rest.strip_prefix(quote)?.split_once(quote));
        let (value, after) = match quoted {
            _ if rest.is_empty() => return None,
            Some((value, after)) if !is_last || after.is_empty() => (value, after),
            _ if is_last => (rest, ""),
            _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        assigned.insert(name.to_owned(), value.into());
        rest = after.trim_start();
    }
    rest.is_empty().then_some(assigned)
}
