//! Where agents stumbled, as far as their calls show.

use std::collections::{BTreeMap, BTreeSet};

use belay_protocol::EvalFindingKind::{Cut, Invalid, Missed, Repeated, Sequence, Unused};
use belay_protocol::{CallStatus, EvalAttempt, EvalFinding, EvalFindingKind, EvalTaskReport};

use crate::report::judged;

/// A sequence is worth a tool of its own only if different tasks need it.
const SEQUENCE_TASKS: usize = 3;
const LONGEST_SEQUENCE: usize = 4;
const MOST_SEQUENCES: usize = 5;

#[derive(Default)]
struct Tally(BTreeMap<(EvalFindingKind, Vec<String>), EvalFinding>);

impl Tally {
    fn note(&mut self, kind: EvalFindingKind, tools: &[String], task: &String, example: Option<&String>) {
        let new = || EvalFinding {
            kind,
            tools: tools.into(),
            count: 0,
            tasks: Vec::new(),
            example: example.cloned(),
        };
        let finding = self.0.entry((kind, tools.into())).or_insert_with(new);
        finding.count += 1;
        if finding.tasks.last() != Some(task) {
            finding.tasks.push(task.clone());
        }
    }
}

pub(crate) fn findings(tasks: &[EvalTaskReport], offered: impl Iterator<Item = String>) -> Vec<EvalFinding> {
    let (mut tally, mut sequences) = (Tally::default(), Tally::default());
    let mut unused: BTreeSet<_> = offered.collect();
    for report in tasks {
        let task = &report.task.name;
        for attempt in judged(std::slice::from_ref(report)) {
            for call in &attempt.calls {
                unused.remove(&call.tool);
                let signs = [
                    (call.invalid, Invalid, &call.result),
                    (call.repeated, Repeated, &call.input),
                    (call.cut, Cut, &call.input),
                ];
                for (_, kind, example) in signs.into_iter().filter(|sign| sign.0) {
                    tally.note(kind, std::slice::from_ref(&call.tool), task, Some(example));
                }
            }
            for tool in
                report.task.tools.iter().filter(|tool| attempt.calls.iter().all(|call| call.tool != **tool))
            {
                tally.note(Missed, std::slice::from_ref(tool), task, None);
            }
            let steps = steps(attempt);
            let windows = (2..=LONGEST_SEQUENCE).flat_map(|length| steps.windows(length));
            // One tool called over and over is told of once, as a pair.
            for window in windows.filter(|tools| tools.len() == 2 || tools.iter().any(|it| *it != tools[0])) {
                sequences.note(Sequence, window, task, None);
            }
        }
    }
    let mut findings: Vec<_> = tally.0.into_values().chain(worth_a_tool(sequences)).collect();
    if !unused.is_empty() && judged(tasks).next().is_some() {
        let count = unused.len() as u32;
        findings.push(EvalFinding {
            kind: Unused,
            tools: Vec::from_iter(unused),
            count,
            tasks: Vec::new(),
            example: None,
        });
    }
    findings.sort_by_key(|finding| (finding.kind, std::cmp::Reverse(finding.count)));
    findings
}

/// The tools called with success, in order. Several calls of one tool in one reply are one step.
fn steps(attempt: &EvalAttempt) -> Vec<String> {
    let succeeded = attempt.calls.iter().filter(|call| call.status == CallStatus::Succeeded);
    let mut calls: Vec<_> = succeeded.filter(|call| call.tool != belay_tools::SEARCH_TOOL).collect();
    calls.dedup_by(|call, last| call.round == last.round && call.tool == last.tool);
    calls.into_iter().map(|call| call.tool.clone()).collect()
}

/// Those that would save the most calls, without any that only ever occurs inside a longer one.
fn worth_a_tool(sequences: Tally) -> Vec<EvalFinding> {
    let common: Vec<_> =
        sequences.0.into_values().filter(|found| found.tasks.len() >= SEQUENCE_TASKS).collect();
    let holds = |long: &EvalFinding, short: &EvalFinding| {
        long.tools.len() > short.tools.len()
            && long.count >= short.count
            && long.tools.windows(short.tools.len()).any(|part| part == short.tools)
    };
    let mut kept: Vec<_> =
        common.iter().filter(|short| !common.iter().any(|long| holds(long, short))).cloned().collect();
    kept.sort_by_key(|found| std::cmp::Reverse(found.count as usize * (found.tools.len() - 1)));
    kept.truncate(MOST_SEQUENCES);
    kept
}
