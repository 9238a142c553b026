//! `belay eval`: measure tools on a suite of tasks, compare variants, and improve descriptions.

mod arguments;
mod print;
mod progress;

use std::path::Path;
use std::process::ExitCode;
use std::sync::Arc;

use belay_protocol::{
    Error, ErrorCode, EvalExport, EvalOutcome, EvalOverview, EvalPurpose, EvalReply, EvalReport, EvalRequest,
    Event, Project,
};
use belay_service::{Events, Service};

pub use self::arguments::Arguments;
use self::arguments::{Command, Gate, Selection};
use crate::terminal::{report, write_json, write_line};

/// Apart from 1, so that CI can tell a low score from an outage.
const UNFINISHED: u8 = 3;

struct Workbench<'a> {
    service: &'a Arc<Service>,
    events: &'a mut Events,
    project: &'a str,
    suite: Option<String>,
}

pub async fn eval(
    service: &Arc<Service>,
    events: &mut Events,
    project: &Project,
    Arguments { suite, command }: Arguments,
) -> Result<ExitCode, Error> {
    let mut bench = Workbench { service, events, project: &project.path, suite };
    let request = match command {
        Command::Init => EvalRequest::Init,
        Command::List => EvalRequest::Overview,
        Command::Draft { tools, folder, count } => EvalRequest::Draft { tools, folder, count },
        Command::Save { name, conversation } => EvalRequest::SaveTask { conversation, name },
        Command::Run { selection, variant, resume, gate } => {
            let dollars = selection.max_dollars;
            let request = match resume {
                None => EvalRequest::Run { options: selection.options(variant) },
                Some(Some(run)) => EvalRequest::Resume { run, dollars },
                Some(None) => EvalRequest::Resume { run: bench.newest_run(true).await?, dollars },
            };
            return bench.judge(request, &gate).await;
        }
        Command::Show { run, gate } => {
            let run = match run {
                Some(run) => run,
                None => bench.newest_run(false).await?,
            };
            return bench.judge(EvalRequest::Report { run }, &gate).await;
        }
        Command::Delete { run } => EvalRequest::DeleteRun { run },
        Command::Compare { before, after, selection, json } => {
            return bench.compare([before, after], &selection, json).await;
        }
        Command::Improve { selection: Selection { split: Some(_), .. }, .. } => {
            return Err(invalid("Leave out --split: an improvement needs both."));
        }
        Command::Improve { resume: Some(improvement), selection, .. } => {
            EvalRequest::ResumeImprovement { improvement, dollars: selection.max_dollars }
        }
        Command::Improve { selection, variant, candidates, resume: None } => {
            EvalRequest::Improve { options: selection.options(variant), candidates }
        }
        Command::Adopt { improvement } => EvalRequest::Adopt { improvement },
        Command::Revert { tools } if tools.is_empty() => {
            let tools: Vec<_> = bench.overview().await?.overrides.into_keys().collect();
            if tools.is_empty() {
                return Err(invalid("No adopted description is in force here."));
            }
            EvalRequest::TakeBack { tools }
        }
        Command::Revert { tools } => EvalRequest::TakeBack { tools },
    };
    let reply = bench.ask(request).await?;
    write_line(&print::reply(&reply));
    Ok(match reply {
        EvalReply::Overview(overview) if !overview.problems.is_empty() => ExitCode::FAILURE,
        EvalReply::Improvement(it) if it.outcome == EvalOutcome::Unfinished => ExitCode::from(UNFINISHED),
        _ => ExitCode::SUCCESS,
    })
}

impl Workbench<'_> {
    async fn ask(&mut self, request: EvalRequest) -> Result<EvalReply, Error> {
        let mut reply = std::pin::pin!(self.service.eval(self.project, self.suite.as_deref(), request));
        let mut bar = progress::Bar::default();
        loop {
            tokio::select! {
                biased;
                Some(numbered) = self.events.next() => {
                    if let Event::Eval { progress: Some(progress), .. } = numbered.event {
                        bar.show(&progress);
                    }
                }
                reply = &mut reply => return reply,
            }
        }
    }

    async fn overview(&mut self) -> Result<EvalOverview, Error> {
        match self.ask(EvalRequest::Overview).await? {
            EvalReply::Overview(overview) => Ok(*overview),
            _ => Err(invalid("The suite could not be listed.")),
        }
    }

    async fn report(&mut self, request: EvalRequest) -> Result<EvalReport, Error> {
        match self.ask(request).await? {
            EvalReply::Report(report) => Ok(*report),
            _ => Err(invalid("The run gave no report.")),
        }
    }

    async fn newest_run(&mut self, unfinished: bool) -> Result<u32, Error> {
        let mut runs = self.overview().await?.runs;
        runs.retain(|run| {
            !unfinished || run.purpose == EvalPurpose::Measure && run.measures.attempts < run.planned
        });
        let none = || invalid(if unfinished { "No run is unfinished." } else { "There is no run yet." });
        runs.first().map(|run| run.id).ok_or_else(none)
    }

    async fn judge(&mut self, request: EvalRequest, gate: &Gate) -> Result<ExitCode, Error> {
        let whole = self.report(request).await?;
        let run = &whole.run;
        let exports = [(&gate.json, EvalExport::Json), (&gate.junit, EvalExport::Junit)];
        if !exports.iter().any(|(file, _)| file.as_deref() == Some(Path::new("-"))) {
            write_line(&print::report(&whole));
        }
        for (file, format) in exports {
            let Some(file) = file else { continue };
            let text = print::reply(&self.ask(EvalRequest::Export { run: run.id, format }).await?);
            if file == Path::new("-") && matches!(format, EvalExport::Json) {
                write_json(&text);
            } else if file == Path::new("-") {
                write_line(&text);
            } else {
                let written = file
                    .parent()
                    .map_or(Ok(()), std::fs::create_dir_all)
                    .and_then(|()| std::fs::write(file, text));
                written.map_err(|error| invalid(format!("Cannot write {}: {error}.", file.display())))?;
            }
        }
        let percent = run.measures.accuracy.map_or(0.0, |accuracy| accuracy.value * 100.0);
        Ok(if run.measures.attempts < run.planned {
            ExitCode::from(UNFINISHED)
        } else if percent + 1e-9 < gate.min_accuracy {
            report(&format!("belay: {percent:.1}% passed, and {}% must.", gate.min_accuracy));
            ExitCode::FAILURE
        } else {
            ExitCode::SUCCESS
        })
    }

    /// A side is a run's number, or else a variant to run now.
    async fn compare(
        &mut self,
        sides: [String; 2],
        selection: &Selection,
        json: bool,
    ) -> Result<ExitCode, Error> {
        let overview = self.overview().await?;
        let is_known = |side: &&String| {
            *side == "default" || side.parse::<u32>().is_ok() || overview.variants.contains(side)
        };
        if let Some(unknown) = sides.iter().find(|side| !is_known(side) && overview.problems.is_empty()) {
            let known = overview.variants.join(", ");
            return Err(invalid(format!(
                "{unknown} is no run's number and no variant. The variants: default, {known}."
            )));
        }
        let mut runs = Vec::new();
        for side in sides {
            if let Ok(run) = side.parse() {
                runs.push(run);
                continue;
            }
            let options = selection.options(overview.variants.contains(&side).then_some(side));
            let whole = self.report(EvalRequest::Run { options }).await?;
            if whole.run.measures.attempts < whole.run.planned {
                write_line(&print::report(&whole));
                return Ok(ExitCode::from(UNFINISHED));
            }
            runs.push(whole.run.id);
        }
        match self.ask(EvalRequest::Compare { before: runs[0], after: runs[1] }).await? {
            EvalReply::Comparison(comparison) if json => {
                write_json(&format!("{:#}\n", serde_json::json!(comparison)))
            }
            reply => write_line(&print::reply(&reply)),
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn invalid(message: impl ToString) -> Error {
    Error::new(ErrorCode::Invalid, message)
}
