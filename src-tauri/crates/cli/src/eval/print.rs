//! Runs, comparisons and improvements as text.

use belay_protocol::{
    Estimate, EvalComparison, EvalFinding, EvalFindingKind, EvalImprovement, EvalMeasures, EvalMetric,
    EvalOutcome, EvalOverview, EvalPurpose, EvalReply, EvalReport, EvalRun, EvalSplit, EvalVerdict,
};
use belay_text::{count_of, shorten};

const BAR_CELLS: usize = 20;
const MOST_FEEDBACK: usize = 10;

pub fn reply(reply: &EvalReply) -> String {
    match reply {
        EvalReply::Done => "Done.".to_owned(),
        EvalReply::Text(text) => text.clone(),
        EvalReply::Files(files) => files.iter().map(|file| format!("Wrote {file}\n")).collect(),
        EvalReply::Overview(it) => overview(it),
        EvalReply::Report(it) => report(it),
        EvalReply::Comparison(it) => comparison(it),
        EvalReply::Improvement(it) => improvement(it),
    }
}

fn overview(overview: &EvalOverview) -> String {
    if !overview.exists {
        return format!("There is no suite in {}. Start one with `belay eval init`.", overview.folder);
    }
    let tasks = overview
        .tasks
        .iter()
        .map(|task| vec![task.name.clone(), split(task.split).into(), one_line(&task.prompt, 70)]);
    let improvements =
        overview.improvements.iter().map(|it| format!("Improvement {}: {}\n", it.id, outcome(it)));
    let listed = |label: &str, names: Vec<String>| {
        if names.is_empty() { String::new() } else { format!("{label}: {}\n", names.join(", ")) }
    };
    paragraphs([
        overview.problems.iter().map(|problem| format!("{problem}\n")).collect(),
        table(&["Task", "Split", "Prompt"], tasks),
        listed("Variants", overview.variants.clone()),
        overview.runs.iter().map(|run| format!("{}: {}\n", title(run), score(run))).collect(),
        improvements.collect(),
        listed("Adopted descriptions", overview.overrides.keys().cloned().collect()),
    ])
}

pub fn report(report: &EvalReport) -> String {
    let run = &report.run;
    let row = |name: &str, it: &EvalMeasures| {
        let mut row = vec![name.to_owned(), format!("{}/{}", it.passed, it.attempts), accuracy(it.accuracy)];
        row.extend([it.seconds, it.calls, it.errors].map(|mean| format!("{mean:.1}")));
        row.extend([format!("{:.0}", it.tokens), dollars(it.dollars)]);
        row
    };
    let sums = [("(train)", &report.train), ("(held-out)", &report.held_out), ("(all)", &run.measures)];
    let tasks = report.tasks.iter().map(|it| (it.task.name.as_str(), &it.measures)).chain(sums);
    let tasks = tasks.filter(|(_, it)| it.attempts > 0).map(|(name, it)| row(name, it));
    let tools = report.tools.iter().map(|it| {
        let counts = [it.calls.into(), it.errors.into(), it.millis, it.tokens].map(|count| count.to_string());
        [vec![it.tool.clone()], counts.into(), vec![dollars(it.dollars), accuracy(it.accuracy)]].concat()
    });
    let attempts = || report.tasks.iter().flat_map(|task| &task.attempts);
    let failures = attempts().filter(|it| it.verdict != EvalVerdict::Passed).map(|it| {
        let verdict = if it.verdict == EvalVerdict::Failed { "failed" } else { "has no verdict" };
        format!("{} #{} {verdict}: {}\n", it.task, it.repeat, one_line(&it.reasons.join(" "), 300))
    });
    let feedback = attempts().filter(|it| !it.feedback.is_empty()).take(MOST_FEEDBACK);
    let left = run.planned - run.measures.attempts;
    let unfinished = format!(
        "No verdict on {}. {} Go on with `belay eval run --resume {}`.\n",
        count_of(left.into(), "attempt", "attempts"),
        run.halted.as_deref().unwrap_or("The run was interrupted."),
        run.id
    );
    paragraphs([
        table(&["Task", "Passed", "Accuracy (95%)", "Seconds", "Calls", "Errors", "Tokens", "Cost"], tasks),
        table(&["Tool", "Calls", "Errors", "ms", "Result tokens", "Cost", "Accuracy (95%)"], tools),
        report.findings.iter().map(finding).collect(),
        feedback.map(|it| format!("Feedback from {}: {}\n", it.task, one_line(&it.feedback, 300))).collect(),
        failures.collect(),
        format!("{}: {}\n{}", title(run), score(run), if left > 0 { &unfinished } else { "" }),
    ])
}

fn finding(finding: &EvalFinding) -> String {
    let tools = finding.tools.join(if finding.kind == EvalFindingKind::Sequence { " → " } else { ", " });
    let what = match finding.kind {
        EvalFindingKind::Invalid => "Invalid input",
        EvalFindingKind::Repeated => "Repeated, with the same result",
        EvalFindingKind::Cut => "Result cut",
        EvalFindingKind::Sequence => "One tool might replace",
        EvalFindingKind::Missed => "Expected but not used",
        EvalFindingKind::Unused => return format!("Never used: {tools}\n"),
    };
    let times = count_of(finding.count.into(), "time", "times");
    let example = finding.example.as_ref().map(|it| format!("  {}\n", one_line(it, 160))).unwrap_or_default();
    format!("{what}: {tools}, {times} ({})\n{example}", shorten(&finding.tasks.join(", "), 80))
}

fn comparison(comparison: &EvalComparison) -> String {
    let chart = |it: &EvalMeasures| {
        format!("{} {}/{}", bar(it.accuracy.map_or(0.0, |accuracy| accuracy.value)), it.passed, it.attempts)
    };
    let pairs =
        comparison.pairs.iter().map(|pair| vec![pair.task.clone(), chart(&pair.before), chart(&pair.after)]);
    let differences = comparison.differences.iter().map(|it| {
        let (scale, digits, unit) = match it.metric {
            EvalMetric::Accuracy => (100.0, 0, "%"),
            EvalMetric::Tokens => (1.0, 0, ""),
            EvalMetric::Dollars => (1.0, 4, ""),
            _ => (1.0, 1, ""),
        };
        let [before, after] = [it.before, it.after].map(|value| format!("{:.digits$}{unit}", value * scale));
        let signed = |value: f64| format!("{:+.digits$}", value * scale);
        let interval = it
            .change
            .map_or("too few tasks".into(), |it| format!("{} to {}", signed(it.low), signed(it.high)));
        let verdict = match (it.noise, (it.after > it.before) == (it.metric == EvalMetric::Accuracy)) {
            (true, _) => "within noise",
            (false, true) => "better",
            (false, false) => "worse",
        };
        vec![
            format!("{:?}", it.metric),
            before,
            after,
            signed(it.after - it.before),
            interval,
            verdict.into(),
        ]
    });
    let unpaired =
        format!("Left out, as edited or judged in one run only: {}\n", comparison.unpaired.join(", "));
    paragraphs([
        format!("Before: {}\nAfter:  {}\n", title(&comparison.before), title(&comparison.after)),
        table(&["Task", "Before", "After"], pairs),
        table(&["", "Before", "After", "Change", "95% interval", ""], differences),
        if comparison.unpaired.is_empty() { String::new() } else { unpaired },
    ])
}

fn improvement(it: &EvalImprovement) -> String {
    let candidates = it.candidates.iter().zip(1..).map(|(candidate, number)| {
        let chosen = if it.chosen == Some(number) { ", chosen" } else { "" };
        let score = candidate.run.as_ref().map_or("not run".to_owned(), score);
        format!("Candidate {number}{chosen}: {score}\n  {}\n", one_line(&candidate.rationale, 400))
    });
    let baseline =
        it.baseline.iter().map(|run| format!("On the train tasks, as the tools are: {}\n", score(run)));
    let changes = it.changes.iter().map(|change| {
        let signed =
            |sign: char, text: &str| text.lines().map(|line| format!("{sign} {line}\n")).collect::<String>();
        let parameter =
            change.parameter.as_ref().map(|name| format!(", parameter {name}")).unwrap_or_default();
        format!("{}{parameter}\n{}{}", change.tool, signed('-', &change.before), signed('+', &change.after))
    });
    paragraphs([
        baseline.chain(candidates).collect(),
        it.held_out.as_ref().map(comparison).unwrap_or_default(),
        changes.collect(),
        format!("Improvement {}: {}\n", it.id, outcome(it)),
    ])
}

fn outcome(it: &EvalImprovement) -> String {
    let adopt = format!("Use it with `belay eval adopt {}`.", it.id);
    match it.outcome {
        _ if it.adopted => "adopted. New conversations use it; `belay eval revert` takes it back.".to_owned(),
        EvalOutcome::Unfinished => {
            let why = it.halted.as_deref().unwrap_or("It was interrupted.");
            format!("unfinished. {why} Go on with `belay eval improve --resume {}`.", it.id)
        }
        EvalOutcome::NoGain => "no candidate did better on the train tasks.".to_owned(),
        EvalOutcome::TurnedDown => {
            "turned down. Its gain did not carry over to the held-out tasks.".to_owned()
        }
        EvalOutcome::Unproven => format!("more held-out tasks passed, but that may be noise. {adopt}"),
        EvalOutcome::Confirmed => format!("confirmed on the held-out tasks. {adopt}"),
    }
}

fn title(run: &EvalRun) -> String {
    let variant = run.options.variant.as_ref().map(|name| format!(", variant {name}")).unwrap_or_default();
    format!("Run {}{}, {}{variant}", run.id, purpose(run.purpose), run.model)
}

fn score(run: &EvalRun) -> String {
    let EvalMeasures { passed, attempts, .. } = run.measures;
    let left =
        if attempts < run.planned { format!(", {} to go", run.planned - attempts) } else { String::new() };
    format!("{passed} of {attempts} passed{left}, accuracy {}", accuracy(run.measures.accuracy))
}

pub fn purpose(purpose: EvalPurpose) -> String {
    match purpose {
        EvalPurpose::Measure => String::new(),
        EvalPurpose::Improve { split: it, candidate: None, .. } => format!(" (baseline, {})", split(it)),
        EvalPurpose::Improve { split: it, candidate: Some(number), .. } => {
            format!(" (candidate {number}, {})", split(it))
        }
    }
}

fn split(split: EvalSplit) -> &'static str {
    if split == EvalSplit::Train { "train" } else { "held-out" }
}

fn accuracy(estimate: Option<Estimate>) -> String {
    let shown =
        |it: Estimate| format!("{:.0}% ({:.0}–{:.0})", it.value * 100.0, it.low * 100.0, it.high * 100.0);
    estimate.map_or("unknown".to_owned(), shown)
}

fn dollars(dollars: Option<f64>) -> String {
    dollars.map_or("-".to_owned(), |dollars| format!("${dollars:.4}"))
}

pub fn bar(share: f64) -> String {
    let filled = (share * BAR_CELLS as f64).round() as usize;
    "█".repeat(filled) + &"░".repeat(BAR_CELLS.saturating_sub(filled))
}

fn one_line(text: &str, characters: usize) -> String {
    shorten(&Vec::from_iter(text.split_whitespace()).join(" "), characters)
}

fn paragraphs<const N: usize>(parts: [String; N]) -> String {
    Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join("\n")
}

/// Empty if there are no rows.
fn table(head: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: Vec<Vec<String>> =
        [head.iter().map(|cell| cell.to_string()).collect()].into_iter().chain(rows).collect();
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..head.len()).map(width_of).collect();
    let line = |row: &Vec<String>| {
        let cells: String = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect();
        format!("{}\n", cells.trim_end())
    };
    if rows.len() > 1 { rows.iter().map(line).collect() } else { String::new() }
}
