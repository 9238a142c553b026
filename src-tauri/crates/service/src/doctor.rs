//! Checks what Belay needs of this machine, and gives the cure for what is amiss.

use std::sync::Arc;

use belay_os::environment::ShellProgram;
use belay_protocol::ServerStatus;

use crate::{Result, Service};

pub struct Finding {
    pub subject: String,
    /// What was found, or what is wrong and what to do.
    pub verdict: std::result::Result<String, String>,
}

impl Service {
    /// Makes one small request to the model, and starts the project's MCP servers.
    pub async fn examine(self: &Arc<Self>, project: &str) -> Result<Vec<Finding>> {
        let open = self.project(project)?;
        let mut findings = Vec::new();
        let mut note =
            |subject: &str, verdict| findings.push(Finding { subject: subject.to_owned(), verdict });

        let problems = self.all_problems(&self.open_folder(project.as_ref())?);
        if problems.is_empty() {
            note("Settings", Ok(self.folders.user_settings().display().to_string()));
        }
        problems.iter().for_each(|problem| note("Settings", Err(problem.to_string())));

        let model = async {
            let client = self.client(&open).await?;
            client.test_tool_call().await?;
            let choice = client.config().choice();
            Result::Ok(format!("{} from {} took the key and called a tool", choice.model, choice.provider))
        };
        note("Model", model.await.map_err(|error| error.message));

        let (ShellProgram::Bash(shell) | ShellProgram::PowerShell(shell)) =
            ShellProgram::find(open.environment().get().await.as_ref());
        let shell = which::which(&shell).map(|shell| shell.display().to_string());
        note(
            "Shell",
            shell.map_err(|_| "bash was not found. Install it, or put it on your PATH.".to_owned()),
        );

        note(
            "Sandbox",
            belay_sandbox::unavailable().map_or(Ok("auto mode can run commands inside it".to_owned()), Err),
        );

        for server in self.start_servers(project).await? {
            let verdict = match server.status {
                ServerStatus::Ready { tools, problems, .. } if problems.is_empty() => {
                    Ok(belay_text::count_of(tools.into(), "tool", "tools"))
                }
                ServerStatus::Ready { problems, .. } => Err(problems.join(" ")),
                ServerStatus::Held { reason } => Ok(format!("not started. {reason}")),
                ServerStatus::Failed { reason } => Err(reason),
                ServerStatus::Starting => {
                    Err("It did not answer in time. Try its command in a terminal.".to_owned())
                }
                ServerStatus::NeedsSignIn => Err("Sign in on the window's Tools page.".to_owned()),
            };
            note(&format!("MCP {}", server.name), verdict);
        }
        Ok(findings)
    }
}
