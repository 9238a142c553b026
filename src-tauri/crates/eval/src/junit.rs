//! A run as JUnit XML, with one test case for each attempt that was planned.

use belay_protocol::{EvalReport, EvalSplit, EvalVerdict};

/// A report is read in terminals and on the pages of CI.
fn escape(text: &str) -> String {
    crate::formats::escape(&belay_text::harmless(text))
}

pub fn junit(report: &EvalReport) -> String {
    let run = &report.run;
    let mut cases = String::new();
    for task in &report.tasks {
        let class = if task.task.split == EvalSplit::Train { "train" } else { "held-out" };
        for repeat in 1..=run.options.repeats {
            let attempt = task.attempts.iter().find(|attempt| attempt.repeat == repeat);
            let reasons =
                attempt.map_or("Not run.".to_owned(), |attempt| escape(&attempt.reasons.join("\n")));
            let message = reasons.lines().next().unwrap_or_default();
            let body = match attempt.map(|attempt| attempt.verdict).unwrap_or_default() {
                EvalVerdict::Passed => String::new(),
                EvalVerdict::Failed => format!(r#"<failure message="{message}">{reasons}</failure>"#),
                EvalVerdict::Unfinished => format!(r#"<skipped message="{message}"/>"#),
            };
            let (name, seconds) =
                (escape(&task.task.name), attempt.map_or(0.0, |it| f64::from(it.millis) / 1000.0));
            cases += &format!(
                "    <testcase classname=\"{class}\" name=\"{name} #{repeat}\" time=\"{seconds:.3}\">{body}</testcase>\n"
            );
        }
    }
    let (judged, passed) = (run.measures.attempts, run.measures.passed);
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n  <testsuite name=\"belay eval, {}\" tests=\"{}\" \
         failures=\"{}\" errors=\"0\" skipped=\"{}\" time=\"{:.3}\">\n{cases}  </testsuite>\n</testsuites>\n",
        escape(&run.model),
        run.planned,
        judged - passed,
        run.planned - judged,
        run.measures.seconds * f64::from(judged),
    )
}
