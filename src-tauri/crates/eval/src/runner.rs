//! Runs a suite's tasks, in parallel, and goes on where a run broke off.

use std::collections::{BTreeMap, VecDeque};
use std::num::NonZeroU32;
use std::sync::Arc;
use std::time::SystemTime;

use belay_protocol::message::ToolSpec;
use belay_protocol::{
    EvalAttempt, EvalOptions, EvalProgress, EvalPurpose, EvalVariant, EvalVerdict, ToolWords,
};
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use crate::adapter::overlay;
use crate::archive::{RUN, RunRecord};
use crate::proposer::parameter_words;
use crate::suite::{Task, is_from};
use crate::{Archive, Limits, Result, Stage, Suite, invalid};

const MOST_REPEATS: u32 = 100;
const MOST_PARALLEL: u32 = 32;
/// Attempts in a row without a verdict, after which the cause is taken to be general.
const MOST_UNFINISHED: u32 = 3;
const STOPPED: &str = "Stopped.";

/// Whoever works with one holds the archive's lock.
pub struct Bench<'a> {
    pub stage: &'a dyn Stage,
    pub suite: &'a Suite,
    pub archive: &'a Archive,
    /// The descriptions that the person has adopted. Every variant starts from them.
    pub overrides: BTreeMap<String, ToolWords>,
    pub purse: Arc<Purse>,
    pub cancel: CancellationToken,
    pub on_progress: &'a (dyn Fn(EvalProgress) + Send + Sync),
}

/// What has been spent, against what may be.
#[derive(Default)]
pub struct Purse(Mutex<(f64, Option<f64>)>);

impl Purse {
    pub fn pay(&self, dollars: f64) {
        self.0.lock().0 += dollars;
    }

    /// Why no further request may be made, once that is so.
    pub fn exhausted(&self) -> Option<String> {
        let (spent, limit) = *self.0.lock();
        limit.filter(|limit| spent >= *limit).map(|limit| format!("The limit of ${limit} has been spent."))
    }

    pub(crate) fn reset(&self, spent: f64, limit: Option<f64>) {
        *self.0.lock() = (spent, limit);
    }

    pub(crate) fn spent(&self) -> f64 {
        self.0.lock().0
    }
}

/// What the workers of one run share.
struct Work<'a> {
    record: RunRecord,
    waiting: VecDeque<(&'a Task, u32)>,
    progress: EvalProgress,
    unfinished_in_a_row: u32,
    spent_elsewhere: f64,
}

impl<'a> Bench<'a> {
    /// Returns the run's number, also when it was halted.
    pub async fn run(&self, options: EvalOptions) -> Result<u32> {
        let variant = self.variant(&options).await?;
        self.purse.reset(0.0, options.dollars);
        let id = self.plan(options, variant, EvalPurpose::Measure).await?;
        self.complete(id).await.map(|_| id)
    }

    pub async fn resume(&self, id: u32, dollars: Option<f64>) -> Result<()> {
        let mut record: RunRecord = self.archive.read(RUN, id)?;
        if let EvalPurpose::Improve { improvement, .. } = record.purpose {
            return Err(invalid(format!("Run {id} is a part of improvement {improvement}. Resume that.")));
        }
        record.options.dollars = dollars.or(record.options.dollars);
        self.check(&record.options, &record.variant).await?;
        self.archive.save(RUN, id, &record)?;
        self.purse.reset(record.dollars, record.options.dollars);
        self.complete(id).await.map(drop)
    }

    pub(crate) async fn variant(&self, options: &EvalOptions) -> Result<EvalVariant> {
        let mut variant = match &options.variant {
            None => EvalVariant::default(),
            Some(name) => self.suite.variants.get(name).cloned().ok_or_else(|| {
                let known = self.suite.variant_names().join(", ");
                invalid(format!("suite.json has no variant named {name}. It has: {known}."))
            })?,
        };
        if !variant.descriptions.is_empty() {
            self.check_described(&variant.descriptions).await?;
        }
        variant.descriptions = overlay(self.overrides.clone(), &variant.descriptions);
        Ok(variant)
    }

    /// A misspelt name would change nothing, and the comparison would blame noise.
    async fn check_described(&self, descriptions: &BTreeMap<String, ToolWords>) -> Result<()> {
        let mut servers = Vec::from_iter(self.suite.servers.keys().cloned());
        servers.retain(|server| descriptions.keys().any(|tool| is_from(server, tool)));
        let tools = self.tools_with(&servers).await?;
        for (name, words) in descriptions {
            let unknown =
                |what: &str| invalid(format!("The variant describes {name}{what}, which no task has."));
            let tool = tools.iter().find(|tool| tool.name == *name).ok_or_else(|| unknown(""))?;
            if let Some(parameter) = words.parameters.keys().find(|it| parameter_words(tool, it).is_none()) {
                return Err(unknown(&format!("'s parameter {parameter}")));
            }
        }
        Ok(())
    }

    /// Gives the model's name.
    pub(crate) async fn check(&self, options: &EvalOptions, variant: &EvalVariant) -> Result<String> {
        if !(1..=MOST_REPEATS).contains(&options.repeats) || !(1..=MOST_PARALLEL).contains(&options.parallel)
        {
            return Err(invalid(format!(
                "Repeat 1 to {MOST_REPEATS} times, with 1 to {MOST_PARALLEL} at once."
            )));
        }
        let no_dollars = options.dollars.is_some_and(|dollars| !dollars.is_finite() || dollars <= 0.0);
        if no_dollars || [options.rounds, options.seconds].contains(&Some(0)) {
            return Err(invalid("A limit must be more than zero."));
        }
        let model = self.stage.model(variant.model.as_deref()).await?;
        if options.dollars.is_some() && !model.has_prices {
            return Err(invalid(format!(
                "The prices of {} are not known, so a limit in dollars cannot be kept. Add them to your settings.",
                model.name
            )));
        }
        Ok(model.name)
    }

    pub(crate) async fn plan(
        &self,
        options: EvalOptions,
        variant: EvalVariant,
        purpose: EvalPurpose,
    ) -> Result<u32> {
        let (tasks, usual) = (self.suite.select(&options)?, self.suite.limits);
        let record = RunRecord {
            model: self.check(&options, &variant).await?,
            started: SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64,
            limits: Limits {
                rounds: options.rounds.and_then(NonZeroU32::new).unwrap_or(usual.rounds),
                seconds: options.seconds.and_then(NonZeroU32::new).unwrap_or(usual.seconds),
                ..usual
            },
            purpose,
            options,
            variant,
            tasks,
            tools: BTreeMap::new(),
            dollars: 0.0,
            conversations: Vec::new(),
            halted: None,
        };
        self.archive.add(RUN, &record)
    }

    /// Makes the attempts that have no verdict. Says why, if some still have none.
    pub(crate) async fn complete(&self, id: u32) -> Result<Option<String>> {
        let work = Mutex::new(self.work_left(id).await?);
        let parallel = work.lock().record.options.parallel;
        let workers: Vec<_> = (0..parallel).map(|_| self.work(&work)).collect();
        futures::future::join_all(workers).await.into_iter().collect::<Result<()>>()?;

        let Work { mut record, progress, .. } = work.into_inner();
        if progress.done == progress.total {
            record.halted = None;
        } else if let Some(reason) = self.must_halt() {
            record.halted = Some(reason);
        }
        self.archive.save(RUN, id, &record)?;
        Ok(record.halted)
    }

    pub(crate) fn must_halt(&self) -> Option<String> {
        self.cancel.is_cancelled().then(|| STOPPED.to_owned()).or_else(|| self.purse.exhausted())
    }

    pub(crate) async fn unless_stopped<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.cancel.run_until_cancelled(work).await.unwrap_or_else(|| Err(invalid(STOPPED)))
    }

    async fn work_left(&self, id: u32) -> Result<Work<'a>> {
        let record: RunRecord = self.archive.read(RUN, id)?;
        let repeats = record.options.repeats;
        let total = record.tasks.len() as u32 * repeats;
        let mut progress =
            EvalProgress { run: id, purpose: record.purpose, done: 0, passed: 0, total, running: Vec::new() };
        let mut waiting = Vec::new();
        for planned in &record.tasks {
            let task = self.suite.tasks.iter().find(|task| task.about == *planned).ok_or_else(|| {
                invalid(format!(
                    "The task {} has changed since run {id} began. Start a new run.",
                    planned.name
                ))
            })?;
            let mut judged = self.archive.attempts(id, &planned.name, repeats);
            judged.retain(|attempt| attempt.verdict != EvalVerdict::Unfinished);
            judged.iter().for_each(|attempt| count(&mut progress, attempt));
            let left = (1..=repeats).filter(|repeat| judged.iter().all(|attempt| attempt.repeat != *repeat));
            waiting.extend(left.map(|repeat| (task, repeat)));
        }
        // Every task once before any twice, so that a run cut short still covers the suite.
        waiting.sort_by_key(|(_, repeat)| *repeat);
        let model = self.stage.model(record.variant.model.as_deref()).await?.name;
        if model != record.model {
            return Err(invalid(format!(
                "Run {id} began with {}, not {model}. Choose that model.",
                record.model
            )));
        }
        let spent_elsewhere = self.purse.spent() - record.dollars;
        Ok(Work { record, waiting: waiting.into(), progress, unfinished_in_a_row: 0, spent_elsewhere })
    }

    async fn work(&self, work: &Mutex<Work<'a>>) -> Result<()> {
        let (variant, limits) = {
            let record = &work.lock().record;
            (record.variant.clone(), record.limits)
        };
        while let Some((task, repeat)) = self.take_next(work) {
            let (attempt, tools) = self.attempt(task, repeat, &variant, limits).await;
            self.file(&mut work.lock(), &attempt, tools)?;
        }
        Ok(())
    }

    fn take_next(&self, work: &Mutex<Work<'a>>) -> Option<(&'a Task, u32)> {
        let mut work = work.lock();
        if self.must_halt().is_some() || work.unfinished_in_a_row >= MOST_UNFINISHED {
            return None;
        }
        let (task, repeat) = work.waiting.pop_front()?;
        work.progress.running.push(task.about.name.clone());
        (self.on_progress)(work.progress.clone());
        Some((task, repeat))
    }

    fn file(&self, work: &mut Work, attempt: &EvalAttempt, tools: Vec<ToolSpec>) -> Result<()> {
        let Work { record, progress, unfinished_in_a_row, .. } = work;
        if let Some(place) = progress.running.iter().position(|name| *name == attempt.task) {
            progress.running.remove(place);
        }
        if attempt.verdict == EvalVerdict::Unfinished {
            *unfinished_in_a_row += 1;
            record.halted = Some(format!("{}: {}", attempt.task, attempt.reasons.join(" ")));
        } else {
            *unfinished_in_a_row = 0;
            count(progress, attempt);
        }
        record.tools.extend(tools.into_iter().map(|tool| (tool.name.clone(), tool)));
        record.conversations.extend(attempt.conversation);
        record.dollars = self.purse.spent() - work.spent_elsewhere;
        self.archive.save(RUN, progress.run, record)?;
        self.archive.save_attempt(progress.run, attempt)?;
        (self.on_progress)(progress.clone());
        Ok(())
    }
}

fn count(progress: &mut EvalProgress, attempt: &EvalAttempt) {
    progress.done += 1;
    progress.passed += u32::from(attempt.verdict == EvalVerdict::Passed);
}
