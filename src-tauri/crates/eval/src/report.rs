//! Measures of a run: in all, for each task and for each tool.

use std::collections::BTreeMap;

use belay_protocol::{
    CallStatus, EvalAttempt, EvalCall, EvalMeasures, EvalReport, EvalRun, EvalSplit, EvalTask,
    EvalTaskReport, EvalToolReport, EvalVerdict,
};

use crate::archive::{RUN, RunRecord};
use crate::findings::findings;
use crate::statistics::{accuracy, mean};
use crate::{Archive, Result};

impl Archive {
    pub fn report(&self, id: u32) -> Result<EvalReport> {
        let record: RunRecord = self.read(RUN, id)?;
        let repeats = record.options.repeats;
        let task_report = |task: EvalTask| {
            let attempts = self.attempts(id, &task.name, repeats);
            EvalTaskReport { measures: measures(attempts.iter()), task, attempts }
        };
        let tasks: Vec<_> = record.tasks.into_iter().map(task_report).collect();
        let of_split = |split: EvalSplit| {
            measures(
                tasks.iter().filter(|report| report.task.split == split).flat_map(|report| &report.attempts),
            )
        };
        let run = EvalRun {
            id,
            started: record.started,
            purpose: record.purpose,
            model: record.model,
            options: record.options,
            planned: tasks.len() as u32 * repeats,
            measures: measures(judged(&tasks)),
            halted: record.halted,
        };
        Ok(EvalReport {
            run,
            variant: record.variant,
            train: of_split(EvalSplit::Train),
            held_out: of_split(EvalSplit::HeldOut),
            tools: tool_reports(&tasks),
            findings: findings(&tasks, record.tools.into_keys()),
            tasks,
        })
    }

    /// Newest first.
    pub fn runs(&self) -> Vec<EvalRun> {
        self.ids(RUN).into_iter().filter_map(|id| Some(self.report(id).ok()?.run)).collect()
    }
}

pub(crate) fn judged(tasks: &[EvalTaskReport]) -> impl Iterator<Item = &EvalAttempt> {
    tasks.iter().flat_map(|task| &task.attempts).filter(|attempt| attempt.verdict != EvalVerdict::Unfinished)
}

fn went_wrong(call: &EvalCall) -> bool {
    call.status != CallStatus::Succeeded
}

pub(crate) fn measures<'a>(attempts: impl Iterator<Item = &'a EvalAttempt>) -> EvalMeasures {
    let attempts: Vec<_> = attempts.filter(|attempt| attempt.verdict != EvalVerdict::Unfinished).collect();
    let mut by_task: BTreeMap<&str, (u32, u32)> = BTreeMap::new();
    for attempt in &attempts {
        let (passed, made) = by_task.entry(&attempt.task).or_default();
        *passed += u32::from(attempt.verdict == EvalVerdict::Passed);
        *made += 1;
    }
    let mean_of = |measure: fn(&EvalAttempt) -> f64| mean(attempts.iter().map(|attempt| measure(attempt)));
    let is_priced = attempts.iter().any(|attempt| attempt.meter.dollars.is_some());
    EvalMeasures {
        attempts: attempts.len() as u32,
        passed: by_task.values().map(|(passed, _)| passed).sum(),
        accuracy: accuracy(&Vec::from_iter(by_task.into_values())),
        seconds: mean_of(|attempt| f64::from(attempt.millis) / 1000.0),
        calls: mean_of(|attempt| attempt.calls.len() as f64),
        errors: mean_of(|attempt| attempt.calls.iter().filter(|call| went_wrong(call)).count() as f64),
        tokens: mean_of(|attempt| (attempt.meter.input + attempt.meter.output) as f64),
        dollars: is_priced.then(|| mean_of(|attempt| attempt.meter.dollars.unwrap_or(0.0))),
    }
}

/// The most used first.
fn tool_reports(tasks: &[EvalTaskReport]) -> Vec<EvalToolReport> {
    let mut tools: BTreeMap<&str, EvalToolReport> = BTreeMap::new();
    for attempt in judged(tasks) {
        let all_tokens: f64 = attempt.calls.iter().map(|call| f64::from(call.tokens)).sum();
        for call in &attempt.calls {
            let tool = tools.entry(&call.tool).or_default();
            tool.calls += 1;
            tool.errors += u32::from(went_wrong(call));
            tool.millis += u64::from(call.millis);
            tool.tokens += u64::from(call.tokens);
            if let Some(dollars) = attempt.meter.dollars {
                *tool.dollars.get_or_insert(0.0) += dollars * f64::from(call.tokens) / all_tokens.max(1.0);
            }
        }
    }
    let finish = |(name, report): (&str, EvalToolReport)| {
        let users = judged(tasks).filter(|attempt| attempt.calls.iter().any(|call| call.tool == name));
        EvalToolReport { tool: name.to_owned(), accuracy: measures(users).accuracy, ..report }
    };
    let mut reports: Vec<_> = tools.into_iter().map(finish).collect();
    reports.sort_by_key(|report| std::cmp::Reverse(report.calls));
    reports
}
