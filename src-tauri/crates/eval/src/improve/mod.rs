//! Better descriptions: proposed from train attempts, chosen on train tasks, judged once on held-out ones.

mod review;

use std::collections::BTreeMap;

use belay_protocol::{
    EvalComparison, EvalMeasures, EvalMetric, EvalOptions, EvalOutcome, EvalPurpose, EvalSplit, EvalVariant,
    ToolWords,
};
use serde::{Deserialize, Serialize};

use crate::adapter::overlay;
use crate::archive::{IMPROVEMENT, RUN, RunRecord};
use crate::compare::ROUNDING;
use crate::proposer::{self, Proposal};
use crate::{Bench, Result, compare, invalid};

const MOST_CANDIDATES: u32 = 20;

type Descriptions = BTreeMap<String, ToolWords>;

/// Stored after every step, so that none is paid for twice. New fields need a default, and none may go.
#[derive(Serialize, Deserialize)]
struct Record {
    options: EvalOptions,
    variant: EvalVariant,
    wanted: u32,
    /// Each holds all that it changes of `variant`. One of no use changes nothing.
    candidates: Vec<Proposal>,
    runs: Vec<Step>,
    /// Counts from 1.
    chosen: Option<u32>,
    outcome: EvalOutcome,
    dollars: f64,
    halted: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Step {
    split: EvalSplit,
    candidate: Option<u32>,
    run: u32,
}

impl Record {
    fn run(&self, split: EvalSplit, candidate: Option<u32>) -> Option<u32> {
        self.runs.iter().find(|step| (step.split, step.candidate) == (split, candidate)).map(|step| step.run)
    }

    fn changes(&self, candidate: Option<u32>) -> Descriptions {
        let proposal = candidate.and_then(|number| self.candidates.get(number as usize - 1));
        proposal.map(|proposal| proposal.tools.clone()).unwrap_or_default()
    }
}

impl Bench<'_> {
    /// Returns the improvement's number, also when it was halted.
    pub async fn improve(&self, options: EvalOptions, wanted: u32) -> Result<u32> {
        if !(1..=MOST_CANDIDATES).contains(&wanted) {
            return Err(invalid(format!("Ask for 1 to {MOST_CANDIDATES} candidates.")));
        }
        for split in [EvalSplit::Train, EvalSplit::HeldOut] {
            self.suite.select(&EvalOptions { split: Some(split), ..options.clone() })?;
        }
        let variant = self.variant(&options).await?;
        self.check(&options, &variant).await?;
        let record = Record {
            options,
            variant,
            wanted,
            candidates: Vec::new(),
            runs: Vec::new(),
            chosen: None,
            outcome: EvalOutcome::Unfinished,
            dollars: 0.0,
            halted: None,
        };
        let id = self.archive.add(IMPROVEMENT, &record)?;
        self.resume_improvement(id, None).await.map(|()| id)
    }

    pub async fn resume_improvement(&self, id: u32, dollars: Option<f64>) -> Result<()> {
        let mut record: Record = self.archive.read(IMPROVEMENT, id)?;
        if record.outcome != EvalOutcome::Unfinished {
            return Ok(());
        }
        record.options.dollars = dollars.or(record.options.dollars);
        self.check(&record.options, &record.variant).await?;
        self.purse.reset(record.dollars, record.options.dollars);
        let outcome = self.search(id, &mut record).await;
        record.halted = outcome.as_ref().err().map(|error| error.message.clone());
        record.outcome = outcome.unwrap_or(EvalOutcome::Unfinished);
        self.keep(id, &mut record)
    }

    /// Each candidate builds on the best so far.
    async fn search(&self, id: u32, record: &mut Record) -> Result<EvalOutcome> {
        let mut best_run = self.measure(id, record, EvalSplit::Train, None).await?;
        let (mut best, mut tried) = (None, Vec::new());
        for number in 1..=record.wanted {
            if record.candidates.len() < number as usize {
                let proposal = self.propose(best_run, record.changes(best), &tried).await?;
                record.candidates.push(proposal);
                self.keep(id, record)?;
            }
            if record.changes(Some(number)).is_empty() {
                continue;
            }
            let run = self.measure(id, record, EvalSplit::Train, Some(number)).await?;
            let (old, new) =
                (self.archive.report(best_run)?.run.measures, self.archive.report(run)?.run.measures);
            let is_better = is_better(&old, &new);
            tried.push(format!(
                "{} ({} of {} passed, {})",
                record.candidates[number as usize - 1].rationale,
                new.passed,
                new.attempts,
                if is_better { "kept" } else { "dropped" }
            ));
            if is_better {
                (best, best_run) = (Some(number), run);
            }
        }
        if best.is_none() {
            return Ok(EvalOutcome::NoGain);
        }
        record.chosen = best;
        let before = self.measure(id, record, EvalSplit::HeldOut, None).await?;
        let after = self.measure(id, record, EvalSplit::HeldOut, best).await?;
        Ok(outcome_of(&compare(&self.archive.report(before)?, &self.archive.report(after)?)?))
    }

    async fn propose(&self, train_run: u32, so_far: Descriptions, tried: &[String]) -> Result<Proposal> {
        if let Some(reason) = self.must_halt() {
            return Err(invalid(reason));
        }
        let tools = self.archive.read::<RunRecord>(RUN, train_run)?.tools;
        let context = self.stage.model(None).await?.context_tokens;
        let request = proposer::request(&self.archive.report(train_run)?, &tools, tried, context);
        let said = self.unless_stopped(self.stage.ask(proposer::SYSTEM, request)).await?;
        self.purse.pay(said.dollars);
        Ok(match proposer::read(&said.text, &tools) {
            Ok(Proposal { rationale, tools }) => Proposal { rationale, tools: overlay(so_far, &tools) },
            Err(rationale) => Proposal { rationale, tools: Descriptions::new() },
        })
    }

    /// Starts or completes one run, and gives its number.
    async fn measure(
        &self,
        id: u32,
        record: &mut Record,
        split: EvalSplit,
        candidate: Option<u32>,
    ) -> Result<u32> {
        let run = match record.run(split, candidate) {
            Some(run) => run,
            None => {
                let descriptions = overlay(record.variant.descriptions.clone(), &record.changes(candidate));
                let variant = EvalVariant { descriptions, ..record.variant.clone() };
                let options = EvalOptions { split: Some(split), ..record.options.clone() };
                let run = self
                    .plan(options, variant, EvalPurpose::Improve { improvement: id, split, candidate })
                    .await?;
                record.runs.push(Step { split, candidate, run });
                self.keep(id, record)?;
                run
            }
        };
        self.complete(run).await?.map_or(Ok(run), |halted| Err(invalid(halted)))
    }

    fn keep(&self, id: u32, record: &mut Record) -> Result<()> {
        record.dollars = self.purse.spent();
        self.archive.save(IMPROVEMENT, id, record)
    }
}

/// More passes, or as many for fewer tokens.
fn is_better(old: &EvalMeasures, new: &EvalMeasures) -> bool {
    new.passed > old.passed || new.passed == old.passed && new.passed > 0 && new.tokens < old.tokens
}

fn outcome_of(held_out: &EvalComparison) -> EvalOutcome {
    let change = |metric| {
        let found = held_out.differences.iter().find(|difference| difference.metric == metric);
        found.map_or((0.0, true), |difference| (difference.after - difference.before, difference.noise))
    };
    let ((gain, is_noise), (tokens, tokens_are_noise)) =
        (change(EvalMetric::Accuracy), change(EvalMetric::Tokens));
    // Failing sooner is no saving.
    let saves = tokens < 0.0 && !tokens_are_noise && held_out.after.measures.passed > 0;
    if gain > ROUNDING && !is_noise || gain >= -ROUNDING && saves {
        EvalOutcome::Confirmed
    } else if gain > ROUNDING {
        EvalOutcome::Unproven
    } else {
        EvalOutcome::TurnedDown
    }
}
