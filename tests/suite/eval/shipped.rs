//! Each shipped task is passed by its reference solution, and by nothing less.

use std::collections::HashMap;

use belay_scripted::{call, say};
use serde_json::Value;

use super::*;

fn solutions() -> HashMap<String, Value> {
    let read =
        |path: &std::path::Path| serde_json::from_slice::<Value>(&std::fs::read(path).unwrap()).unwrap();
    let by_prompt = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        let solution = read(&std::path::Path::new(SHIPPED).join("solutions").join(entry.file_name()));
        (read(&entry.path())["prompt"].as_str().unwrap().to_owned(), solution)
    };
    std::fs::read_dir(format!("{SHIPPED}/tasks")).unwrap().map(by_prompt).collect()
}

/// A solution of no known kind does nothing.
fn playing(kind: &'static str) -> impl FnMut(&Received) -> Reply + Send {
    let solutions = solutions();
    move |request| {
        let solution = &solutions[prompt_of(request)][kind];
        match (&solution["calls"][round_of(request)], solution["answer"].as_str()) {
            (Value::Array(step), _) => call(step[0].as_str().unwrap(), step[1].clone()),
            (_, Some(text)) => answer(text),
            _ => say("Done."),
        }
    }
}

async fn check(kind: &'static str, verdict: &str) -> (Lab, Value) {
    let lab = Lab::shipped(playing(kind)).await;
    let report = lab.report("eval run --min-accuracy 0", 0).await;
    assert!(attempts(&report).count() >= 30);
    // A solution that stumbles would fail for the wrong reason.
    let stumbles =
        |attempt: &Value| attempt["calls"].as_array().unwrap().iter().any(|it| it["status"] != "succeeded");
    let odd: Vec<_> =
        attempts(&report).filter(|attempt| attempt["verdict"] != verdict || stumbles(attempt)).collect();
    assert!(odd.is_empty(), "{:#}", json!(odd));
    (lab, report)
}

#[tokio::test]
async fn reference_solutions_pass() {
    let (lab, report) = check("reference", "passed").await;
    for (prompt, solution) in solutions() {
        let results = lab.requests_for(&prompt).into_iter().flat_map(|request| request.results());
        let evidence = solution["reference"]["sees"].as_str().unwrap_or_default();
        crate::assert_holds(&results.map(|result| result.text).collect::<String>(), evidence);
    }
    assert!(report["findings"].as_array().unwrap().iter().all(|finding| finding["kind"] != "missed"));
}

#[tokio::test]
async fn plausible_wrong_solutions_fail() {
    check("wrong", "failed").await;
}

#[tokio::test]
async fn doing_nothing_fails() {
    check("nothing", "failed").await;
}
