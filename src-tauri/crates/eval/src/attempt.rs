//! One task, once: a fresh copy, the agent's turn, and the verifiers.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use belay_protocol::message::ToolSpec;
use belay_protocol::{EvalAttempt, EvalCall, EvalVariant, EvalVerdict};
use belay_text::shorten;
use belay_tools::blocking;
use tempfile::TempDir;

use crate::command::Commands;
use crate::suite::Task;
use crate::verifier::{Before, Evidence};
use crate::{Bench, Ending, Limits, Result, Scene, Workplace, answer, at, copy, invalid};

const KEPT_CALL_CHARACTERS: usize = 500;
const KEPT_ANSWER_CHARACTERS: usize = 4000;
/// The least time that a command gets, however little the agent had.
const COMMAND_SECONDS: u32 = 120;

/// A scratch folder with a project open in it.
struct Site {
    workplace: Box<dyn Workplace>,
    project: PathBuf,
    state: PathBuf,
    scratch: TempDir,
}

impl Site {
    async fn close(self) {
        self.workplace.close().await;
        drop(self.workplace);
        let scratch = self.scratch;
        blocking(move || drop(scratch)).await;
    }
}

impl Bench<'_> {
    pub(crate) async fn tools_with(&self, servers: &[String]) -> Result<Vec<ToolSpec>> {
        let site = self.open_site(None, servers, &EvalVariant::default()).await?;
        let tools = site.workplace.tools();
        site.close().await;
        Ok(tools)
    }

    async fn open_site(
        &self,
        folder: Option<&Path>,
        servers: &[String],
        variant: &EvalVariant,
    ) -> Result<Site> {
        let scratch =
            tempfile::Builder::new().prefix("belay-eval-").tempdir().map_err(at(&std::env::temp_dir()))?;
        let root = dunce::canonicalize(scratch.path()).map_err(at(scratch.path()))?;
        let [project, home, state] = ["project", "home", "state"].map(|name| root.join(name));
        [&project, &home, &state].into_iter().try_for_each(std::fs::create_dir).map_err(at(&root))?;
        if let Some(folder) = folder {
            let (from, to) = (folder.to_owned(), project.clone());
            blocking(move || copy::copy_all(&from, &to)).await?;
        }
        let mut wanted = self.suite.servers.clone();
        wanted.retain(|name, _| servers.contains(name));
        let scene = Scene {
            project: project.clone(),
            home,
            suite: self.suite.folder.clone(),
            state: state.clone(),
            servers: wanted,
            variant: variant.clone(),
            cancel: self.cancel.clone(),
        };
        Ok(Site { workplace: self.stage.open(scene).await?, project, state, scratch })
    }

    /// Also gives the tools that the agent had.
    pub(crate) async fn attempt(
        &self,
        task: &Task,
        repeat: u32,
        variant: &EvalVariant,
        limits: Limits,
    ) -> (EvalAttempt, Vec<ToolSpec>) {
        let mut attempt = EvalAttempt { task: task.about.name.clone(), repeat, ..EvalAttempt::default() };
        let mut tools = Vec::new();
        let judged = async {
            let site = self.open_site(task.folder.as_deref(), &task.servers, variant).await?;
            tools = site.workplace.tools();
            let judged = self.play_and_judge(task, &site, limits, &mut attempt).await;
            site.close().await;
            judged
        };
        let judged = judged.await;
        self.purse.pay(attempt.judge_dollars);
        (attempt.verdict, attempt.reasons) = match judged {
            Ok(objections) if objections.is_empty() => (EvalVerdict::Passed, objections),
            Ok(objections) => (EvalVerdict::Failed, objections),
            Err(error) => (EvalVerdict::Unfinished, vec![error.message]),
        };
        abridge(&mut attempt);
        (attempt, tools)
    }

    async fn play_and_judge(
        &self,
        task: &Task,
        site: &Site,
        limits: Limits,
        attempt: &mut EvalAttempt,
    ) -> Result<Vec<String>> {
        let commands = Commands {
            workplace: site.workplace.as_ref(),
            project: &site.project,
            suite: &self.suite.folder,
            state: &site.state,
            patience: Duration::from_secs(limits.seconds.get().max(COMMAND_SECONDS).into()),
        };
        if let Some(setup) = &task.setup
            && let Some(failure) = self.unless_stopped(commands.failure_of(setup, 0)).await?
        {
            return Err(invalid(format!("The task's setup failed. {failure}")));
        }
        let mut before = Before::new();
        task.verifiers.iter().try_for_each(|verifier| verifier.note_start(&site.project, &mut before))?;

        let (prompt, started) = (format!("{}\n\n{}", task.about.prompt, answer::REQUEST), Instant::now());
        let played = site.workplace.play(prompt, limits, self.purse.clone()).await?;
        attempt.millis = started.elapsed().as_millis() as u32;
        let answer::Parts { reasoning, feedback, answer } = answer::parts(&played.last_message);
        (attempt.reasoning, attempt.feedback, attempt.answer) = (reasoning, feedback, answer);
        (attempt.conversation, attempt.meter) = (Some(played.conversation), played.meter);
        attempt.calls = mark_repeats(played.calls);
        match played.ending {
            Ending::Answered => {}
            Ending::Fell(reason) => return Ok(vec![reason]),
            Ending::Interrupted(reason) => return Err(invalid(reason)),
        }

        let evidence =
            Evidence { stage: self.stage, commands: &commands, prompt: &task.about.prompt, before: &before };
        let mut objections = Vec::new();
        for verifier in &task.verifiers {
            match self.unless_stopped(verifier.objection(&evidence, attempt)).await {
                Ok(objection) => objections.extend(objection),
                Err(error) if objections.is_empty() => return Err(error),
                // It has failed already, whatever this verifier would have said.
                Err(_) => break,
            }
        }
        Ok(objections)
    }
}

/// Running the tests again after an edit is no repeat: the result differs.
fn mark_repeats(mut calls: Vec<EvalCall>) -> Vec<EvalCall> {
    let mut seen = HashSet::new();
    for call in &mut calls {
        call.repeated = !seen.insert((call.tool.clone(), call.input.clone(), call.result.clone()));
    }
    calls
}

/// The whole of everything stays in the transcript.
fn abridge(attempt: &mut EvalAttempt) {
    for text in attempt.calls.iter_mut().flat_map(|call| [&mut call.input, &mut call.result]) {
        *text = shorten(text, KEPT_CALL_CHARACTERS);
    }
    for text in [&mut attempt.answer, &mut attempt.reasoning, &mut attempt.feedback] {
        *text = shorten(text, KEPT_ANSWER_CHARACTERS);
    }
}
