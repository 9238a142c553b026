//! Plays scripted work to an agent, and times its rounds.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use belay_scripted::{Received, ScriptedModel, say};
use belay_tests::Scratch;
use serde_json::Value;

use crate::agents::{Agent, Work};

pub const SAMPLES: usize = 12;
/// Marks the prompt of a subagent.
pub const SUBTASK: &str = "SUBTASK";
pub const LAST_WORDS: &str = "That was all.";
pub const PATIENCE: Duration = Duration::from_secs(300);

/// Some work, and a text that its result must hold for the round to count.
pub type Step = (Work, String);

pub struct Played {
    pub launch_millis: Option<f64>,
    pub first_request_bytes: usize,
    pub round_millis: Vec<Option<f64>>,
    pub peak_megabytes: Option<f64>,
}

pub fn repeated(step: impl FnMut(usize) -> Step) -> Vec<Step> {
    (0..SAMPLES).map(step).collect()
}

/// A model that asks for each step in turn.
pub struct Script<'a> {
    pub model: ScriptedModel,
    agent: &'a Agent,
    steps: &'a [Step],
}

impl<'a> Script<'a> {
    /// `at_end` runs before the last words, while the agent is still there.
    pub async fn start(
        agent: &'a Agent,
        scratch: &Scratch,
        steps: &'a [Step],
        at_end: impl Fn() + Send + 'static,
    ) -> Self {
        let mut replies =
            Vec::from_iter(steps.iter().map(|(work, _)| agent.ask_for(work, &scratch.project))).into_iter();
        let model = ScriptedModel::answering(move |request| {
            if is_aside(request) {
                return say("Aside");
            }
            replies.next().unwrap_or_else(|| {
                at_end();
                say(LAST_WORDS)
            })
        })
        .await;
        Self { model, agent, steps }
    }

    fn requests(&self) -> Vec<Arc<Received>> {
        self.model.requests().into_iter().filter(|request| !is_aside(request)).collect()
    }

    /// From the end of each reply to the next request. Absent where the work failed.
    pub fn round_millis(&self) -> Vec<Option<f64>> {
        let requests = self.requests();
        let round = |(at, (_, expected)): (usize, &Step)| {
            let (reply, next) = (requests.get(at)?, requests.get(at + 1)?);
            let result = next.results().into_iter().next()?;
            let took = millis(next.received - reply.ended()?);
            holds(self.agent.name, &result.text, result.is_error, expected).then_some(took)
        };
        self.steps.iter().enumerate().map(round).collect()
    }
}

/// A request for a title or a summary, which offers no tools, or a subagent's.
fn is_aside(request: &Received) -> bool {
    let is_subtask = |first: &Value| first.to_string().contains(SUBTASK);
    request.tool_names().is_empty() || request.messages().first().is_some_and(is_subtask)
}

/// Whether a result is the expected one. If not, it says so.
pub fn holds(who: &str, result: &str, is_error: bool, expected: &str) -> bool {
    let holds = !is_error && result.contains(expected);
    if !holds {
        eprintln!("{who}: expected {expected:?}, got {result:.200}");
    }
    holds
}

pub async fn play(agent: &Agent, scratch: &Scratch, steps: &[Step]) -> Played {
    let (process, peak) = (Arc::new(AtomicU32::new(0)), Arc::new(AtomicU64::new(0)));
    let (measured, measure) = (process.clone(), peak.clone());
    let script = Script::start(agent, scratch, steps, move || {
        measure.store(peak_kilobytes(measured.load(Ordering::Relaxed)).unwrap_or(0), Ordering::Relaxed);
    })
    .await;

    let mut command = agent.command(scratch, &script.model.base_url());
    let started = Instant::now();
    let child = command.spawn().unwrap();
    process.store(child.id().unwrap(), Ordering::Relaxed);
    let output = tokio::time::timeout(PATIENCE, child.wait_with_output()).await;

    let first = script.requests().into_iter().next();
    if first.is_none() {
        eprintln!("{} made no request: {output:?}", agent.name);
    }
    Played {
        launch_millis: first.as_ref().map(|first| millis(first.received - started)),
        first_request_bytes: first.map_or(0, |first| first.size),
        round_millis: script.round_millis(),
        peak_megabytes: Some(peak.load(Ordering::Relaxed) as f64 / 1024.0).filter(|peak| *peak > 0.0),
    }
}

/// Absent if any sample is.
pub fn median(samples: &[Option<f64>]) -> Option<f64> {
    let mut samples: Vec<f64> = samples.iter().copied().collect::<Option<_>>()?;
    samples.sort_by(f64::total_cmp);
    samples.get(samples.len() / 2).copied()
}

pub fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}

fn peak_kilobytes(process: u32) -> Option<u64> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?.parse().ok()
}
