//! Plays scripted work to an agent, and times its rounds.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use belay_scripted::{ScriptedModel, say};
use belay_tests::Scratch;

use crate::agents::{Agent, Work};

const PATIENCE: Duration = Duration::from_secs(300);

/// Some work, and a text that its result must hold for the round to count.
pub type Step = (Work, String);

#[derive(Default)]
pub struct Played {
    pub launch_millis: Option<f64>,
    pub first_request_bytes: usize,
    /// From the end of the model's reply to the next request. Absent where the work failed.
    pub round_millis: Vec<Option<f64>>,
    pub peak_megabytes: Option<f64>,
}

pub async fn play(agent: &Agent, scratch: &Scratch, steps: &[Step]) -> Played {
    let (process, peak) = (Arc::new(AtomicU32::new(0)), Arc::new(AtomicU64::new(0)));
    let mut replies =
        Vec::from_iter(steps.iter().map(|(work, _)| agent.ask_for(work, &scratch.project))).into_iter();
    let (measured, measure) = (process.clone(), peak.clone());
    let model = ScriptedModel::answering(move |request| {
        // A request that offers no tools is a side request, such as for a title.
        if request.tool_names().is_empty() {
            return say("Title");
        }
        replies.next().unwrap_or_else(|| {
            measure.store(peak_kilobytes(measured.load(Ordering::Relaxed)).unwrap_or(0), Ordering::Relaxed);
            say("Done.")
        })
    })
    .await;

    let mut command = agent.command(scratch, &model.base_url());
    let started = Instant::now();
    let child = command.spawn().unwrap();
    process.store(child.id().unwrap(), Ordering::Relaxed);
    let output = tokio::time::timeout(PATIENCE, child.wait_with_output()).await;

    let mut requests = model.requests();
    requests.retain(|request| !request.tool_names().is_empty());
    let Some(first) = requests.first() else {
        eprintln!("{} made no request: {output:?}", agent.name);
        return Played { round_millis: vec![None; steps.len()], ..Played::default() };
    };
    let round = |(at, (_, expected)): (usize, &Step)| {
        let (reply, next) = (requests.get(at)?, requests.get(at + 1)?);
        let result = next.results().into_iter().next()?;
        if result.is_error || !result.text.contains(expected) {
            eprintln!("{}, round {at}: expected {expected:?}, got {:.200}", agent.name, result.text);
            return None;
        }
        Some(millis(next.received - reply.ended()?))
    };
    Played {
        launch_millis: Some(millis(first.received - started)),
        first_request_bytes: first.size,
        round_millis: steps.iter().enumerate().map(round).collect(),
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
