//! A stored improvement as the person reviews and adopts it.

use belay_diff::FileDiff;
use belay_protocol::{EvalCandidate, EvalImprovement, EvalOutcome, EvalSplit, WordsChange};

use super::{Descriptions, Record};
use crate::adapter::overlay;
use crate::archive::{IMPROVEMENT, RUN, RunRecord};
use crate::proposer::{Proposal, parameter_words};
use crate::{Archive, Result, compare, invalid};

impl Archive {
    /// Newest first.
    pub fn improvements(&self, overrides: &Descriptions) -> Vec<EvalImprovement> {
        self.ids(IMPROVEMENT).into_iter().filter_map(|id| self.improvement(id, overrides).ok()).collect()
    }

    pub fn improvement(&self, id: u32, overrides: &Descriptions) -> Result<EvalImprovement> {
        let record: Record = self.read(IMPROVEMENT, id)?;
        let report = |split, candidate| self.report(record.run(split, candidate)?).ok();
        let train_run = |candidate| Some(report(EvalSplit::Train, candidate)?.run);
        let candidate = |(proposal, number): (&Proposal, u32)| EvalCandidate {
            rationale: proposal.rationale.clone(),
            run: train_run(Some(number)),
        };
        let held_out =
            || compare(&report(EvalSplit::HeldOut, None)?, &report(EvalSplit::HeldOut, record.chosen)?).ok();
        let changes = record.changes(record.chosen);
        Ok(EvalImprovement {
            id,
            outcome: record.outcome,
            halted: record.halted.clone(),
            baseline: train_run(None),
            candidates: record.candidates.iter().zip(1..).map(candidate).collect(),
            chosen: record.chosen,
            held_out: held_out().filter(|_| record.outcome != EvalOutcome::Unfinished),
            changes: self.diffs(&record, &changes),
            adopted: !changes.is_empty() && overlay(overrides.clone(), &changes) == *overrides,
        })
    }

    /// The overrides of the tools that the improvement changes, as they are once it is adopted.
    pub fn to_adopt(&self, id: u32, overrides: &Descriptions) -> Result<Descriptions> {
        let record: Record = self.read(IMPROVEMENT, id)?;
        let why = match record.outcome {
            EvalOutcome::Unfinished => "it is not finished",
            EvalOutcome::NoGain => "no candidate did better",
            EvalOutcome::TurnedDown => "its gain did not carry over to the held-out tasks",
            EvalOutcome::Unproven | EvalOutcome::Confirmed => {
                let changes = record.changes(record.chosen);
                let mut adopted = overlay(overrides.clone(), &changes);
                adopted.retain(|tool, _| changes.contains_key(tool));
                return Ok(adopted);
            }
        };
        Err(invalid(format!("Improvement {id} cannot be adopted: {why}.")))
    }

    fn diffs(&self, record: &Record, changes: &Descriptions) -> Vec<WordsChange> {
        let baseline =
            record.run(EvalSplit::Train, None).and_then(|run| self.read::<RunRecord>(RUN, run).ok());
        let (tools, mut diffs) = (baseline.map(|run| run.tools).unwrap_or_default(), Vec::new());
        for (name, words) in changes {
            let parameters = words.parameters.iter().map(|(parameter, after)| (Some(parameter), after));
            for (parameter, after) in words.description.iter().map(|after| (None, after)).chain(parameters) {
                let before = tools.get(name).and_then(|tool| match parameter {
                    Some(parameter) => parameter_words(tool, parameter),
                    None => Some(tool.description.as_str()),
                });
                let before = before.unwrap_or_default().to_owned();
                let [old, new] = [&before, after]
                    .map(|text| text.lines().flat_map(|line| [line, "\n"]).collect::<String>());
                let rows = FileDiff::new("", old.as_bytes(), new.as_bytes()).page(0, 1000).rows;
                diffs.push(WordsChange {
                    tool: name.clone(),
                    parameter: parameter.cloned(),
                    before,
                    after: after.clone(),
                    rows,
                });
            }
        }
        diffs
    }
}
