//! Runs a command on a terminal, each call in a fresh shell.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use belay_os::terminal::Exit;
use belay_permissions::{Effect, ShellCall};
use belay_protocol::{GroupLabel, Intent, Waiting};
use belay_tools::{Context, Manner, Offer, Output, ResultLimit, Tool, ToolError};
use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::job;
use crate::shell::command::{Command, Pause, Phase};
use crate::shell::outcome::Outcome;
use crate::shell::snapshot::{Left, Report, Snapshot};
use crate::shell::waiting::Wait;
use crate::shell::{RESULT_CHARACTERS, Shell, bounded_wait};

const DEFAULT_TIMEOUT_MILLIS: u64 = 120_000;
/// How long a person has to type each key before the model is told of a prompt.
const PERSON_PATIENCE: Duration = Duration::from_secs(60);

pub struct Bash(pub Arc<Shell>);

#[derive(Clone, Deserialize, JsonSchema)]
pub struct BashInput {
    command: String,
    /// Its purpose, in a few words
    #[expect(dead_code, reason = "the card reads it from the raw input")]
    description: Option<String>,
    /// In ms; default 120000
    timeout: Option<u64>,
    /// For servers and watchers; returns a job id
    #[serde(default)]
    run_in_background: bool,
    /// Only after the sandbox blocked it; asks the user
    #[serde(default)]
    outside_sandbox: bool,
}

impl Tool for Bash {
    type Input = BashInput;

    const NAME: &'static str = "Bash";
    const SAFETY: &'static str = "Runs commands, each judged by what it does";
    const RESULT_LIMIT: ResultLimit = ResultLimit::Characters(RESULT_CHARACTERS);

    fn description(&self, _offer: &Offer) -> String {
        let shell = match (self.0.is_powershell(), cfg!(windows)) {
            (true, _) => "PowerShell (not bash)",
            (false, true) => "Git Bash",
            (false, false) => "bash",
        };
        format!(
            "Runs a {shell} command on a terminal. Returns its output, then [exit N] unless 0. Long output \
             becomes a digest of the lines that matter plus the full log's path, so don't pipe to head or tail. \
             The working directory and exported variables persist. You are told if it waits for input."
        )
    }

    fn intent(&self, input: &Value) -> Intent {
        Intent {
            target: input["command"].as_str().unwrap_or_default().to_owned(),
            note: input["description"].as_str().map(str::to_owned),
            group: Some(GroupLabel { verb: "Ran".into(), one: "command".into(), many: "commands".into() }),
        }
    }

    fn validate(&self, input: &BashInput) -> Result<(), ToolError> {
        Err(if input.command.trim().is_empty() {
            "`command` is empty. Give the command to run."
        } else if input.command.contains('\0') {
            "`command` holds a NUL character, which no shell takes. Write it as an escape, as in printf '\\0'."
        } else if input.timeout == Some(0) {
            "`timeout` is 0. Give it in milliseconds, or leave it out."
        } else if cfg!(windows) && !self.0.is_powershell() && redirects_to_nul(&input.command) {
            "In Git Bash, `>nul` creates a file named nul that is hard to delete. Use `>/dev/null`."
        } else {
            return Ok(());
        }
        .into())
    }

    async fn effects(&self, input: &BashInput, context: &Context) -> Vec<Effect> {
        let call = self.0.snapshot_to_judge(context.call).await.shell_call(&input.command);
        vec![Effect::Run(ShellCall { outside_sandbox: input.outside_sandbox, ..call })]
    }

    fn can_rehearse(&self, input: &BashInput) -> bool {
        !input.run_in_background && !input.outside_sandbox
    }

    async fn call(&self, input: BashInput, context: Context) -> Result<Output, ToolError> {
        let shell = &self.0;
        let snapshot = shell.snapshot_to_run(context.call).await;
        if context.cancel.is_cancelled() {
            return Err("Not run: the user stopped it.".into());
        }
        // A command meant for one folder must not run in another.
        if let Some(notice) = shell.leave_deleted_folder(&snapshot.folder) {
            return Err(format!("Not run. {notice} Run the command again if it suits that folder.").into());
        }
        let report = (context.manner == Manner::Alone && !input.run_in_background).then(Report::new);
        let launch = snapshot.launch(&input.command, report.as_ref().and_then(|report| report.as_ref().ok()));
        let command = shell
            .start(input.command, launch, &context)
            .map_err(|error| format!("The command could not be started: {error}."))?;
        let run = Run { shell, command, context: &context };
        if input.run_in_background {
            let id = shell.jobs.adopt(run.command, false, &context);
            return Ok(
                Outcome::new(format!("started {id}"), format!("Running in the background as {id}.")).alone()
            );
        }

        let timeout = bounded_wait(input.timeout.unwrap_or(DEFAULT_TIMEOUT_MILLIS));
        let has_exited = |phase: &Phase| *phase != Phase::Running;
        let pause = run.command.follow(&context, timeout, has_exited, |wait| run.patience(wait)).await;
        let exited = matches!(pause, Pause::Reached(_)) && !run.command.was_stopped();
        let mut outcome = run.settle(pause, timeout).await;
        if let Some(report) = report.filter(|_| exited) {
            outcome.notices.extend(run.carry_over(&snapshot, report));
        }
        Ok(outcome.with_output_of(&run.command))
    }
}

/// A command in the foreground.
struct Run<'a> {
    shell: &'a Shell,
    command: Arc<Command>,
    context: &'a Context,
}

impl Run<'_> {
    fn may_leave_job(&self) -> bool {
        self.context.manner != Manner::Rehearsal
    }

    fn can_read_job(&self) -> bool {
        self.may_leave_job() && job::is_offered(&self.context.offer)
    }

    fn patience(&self, wait: &Wait) -> Option<Duration> {
        match wait.waiting {
            Waiting::Input { .. } if self.context.offer.attended => Some(PERSON_PATIENCE),
            _ if wait.doubtful && !self.can_read_job() => None,
            _ => Some(wait.patience),
        }
    }

    async fn settle(&self, pause: Pause, timeout: Duration) -> Outcome {
        match pause {
            Pause::Reached(_) if self.command.was_stopped() => {
                self.stop("stopped", "Interrupted: the user stopped it.").await
            }
            Pause::Reached(Phase::Closed(exit)) => Outcome::exited(exit),
            Pause::Reached(Phase::LeftRunning(exit)) => self.leave_behind(exit).await,
            Pause::Cancelled => self.stop("stopped", "Interrupted: the user stopped it.").await,
            Pause::TimedOut => {
                let notice = format!(
                    "Timed out after {timeout:?} and was stopped. If it needs longer, raise timeout or set \
                     run_in_background."
                );
                self.stop("timed out", &notice).await
            }
            Pause::Waiting(waiting @ Waiting::Input { .. }) if !self.can_read_job() => {
                let notice =
                    format!("{} It was stopped. Pipe the answer in, or use a flag.", job::describe(&waiting));
                self.stop("needed input", &notice).await
            }
            Pause::Waiting(waiting) => self.move_to_background(&job::describe(&waiting)).await,
            Pause::Moved | Pause::Matched | Pause::Reached(Phase::Running) => {
                self.move_to_background("The user chose not to wait for it.").await
            }
        }
    }

    async fn stop(&self, summary: &str, notice: &str) -> Outcome {
        self.command.stop().await;
        Outcome { failed: true, ..Outcome::new(summary, notice) }
    }

    async fn move_to_background(&self, why: &str) -> Outcome {
        if !self.may_leave_job() {
            return self.stop("stopped", &format!("{why} It was stopped.")).await;
        }
        let id = self.shell.jobs.adopt(self.command.clone(), false, self.context);
        let how = if self.can_read_job() { " Use Job to read it, send input or stop it." } else { "" };
        Outcome::new(format!("goes on as {id}"), format!("{why} It goes on in the background as {id}.{how}"))
    }

    async fn leave_behind(&self, exit: Exit) -> Outcome {
        let mut outcome = Outcome::exited(exit);
        outcome.notices.push(if self.may_leave_job() {
            let id = self.shell.jobs.adopt(self.command.clone(), true, self.context);
            format!("What it left running goes on in the background as {id}.")
        } else {
            self.command.stop().await;
            "What it left running was stopped.".to_owned()
        });
        outcome
    }

    /// Takes over the folder and variables that the shell left. Returns what the model must know.
    fn carry_over(&self, before: &Snapshot, report: std::io::Result<Report>) -> Vec<String> {
        let mut notices = Vec::new();
        match report.map(|report| before.after(&report)) {
            Ok(Some(Left { snapshot, children })) => {
                self.shell.carry_over(snapshot);
                if children && self.command.confinement.is_some() && !self.command.is_running() {
                    let notice =
                        "What it left running ended with the sandbox. To keep it, use run_in_background.";
                    notices.push(notice.to_owned());
                }
            }
            Ok(None) => {}
            Err(error) => {
                notices.push(format!("No cd or export persists, for want of a temporary file: {error}."))
            }
        }
        notices.extend(self.shell.leave_deleted_folder(&self.shell.working_directory()));
        notices
    }
}

/// Quoted and escaped text is matched too, only so that it is stepped over.
pub(crate) fn redirects_to_nul(command: &str) -> bool {
    static PIECES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?is)'[^']*'|"(?:\\.|[^"\\])*"|\\.|(>\|?\s*["']?nul:?["']?(?:[\s;&|)<>`]|$))"#)
            .expect("the pattern is a constant")
    });
    PIECES.captures_iter(command).any(|piece| piece.get(1).is_some())
}
