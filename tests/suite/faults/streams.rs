//! A reply that fails part of the way, through a whole turn. The providers' own tests have each fault.

use belay_protocol::Mode;
use belay_scripted::{reply, say};
use belay_seeded::{Case, cases};
use belay_tests::*;
use futures::StreamExt;
use serde_json::json;

const PROVIDERS: [&str; 4] = ["anthropic", "openai", "deepseek", "ollama"];
const INPUT: &str = r#"{"command": "touch partial"}"#;

#[tokio::test]
async fn no_call_of_a_broken_reply_runs_and_the_turn_goes_on() {
    // Together, as each waits before it tries again.
    futures::stream::iter(cases(16)).for_each_concurrent(8, break_a_reply).await;
}

async fn break_a_reply(mut case: Case) {
    let provider = PROVIDERS[case.seed % 4];
    // Half of the time, all of the input has come, and only the end of the call is missing.
    let arrived = if case.bool() { INPUT } else { &INPUT[..case.usize(..INPUT.len())] };
    let begun = say("海").bash("touch whole").partial_call("Bash", arrived).split_every(case.usize(1..200));
    let broken = match case.seed / 4 % 4 {
        0 => begun.drop_connection(),
        1 => begun.end_early(),
        2 => begun.error("overloaded_error", "Overloaded"),
        _ => begun.raw(if provider == "ollama" { "{\"message\": \n" } else { "data: {\"type\": \n\n" }),
    };
    let scenario = Scenario::new()
        .mode(Mode::Bypass)
        .user_settings(json!({"providers": {"deepseek": {"keyVariable": "OPENAI_API_KEY"}}}))
        .options(|options| (options.provider, options.model) = (Some(provider.into()), Some("m".into())));
    let mut run = scenario.model([broken, reply().bash("echo once >> log"), say("Done.")]).await;
    run.play().await;

    assert!(!run.files().exists("whole") && !run.files().exists("partial"), "{provider}: {arrived}");
    assert_eq!((run.files().read("log").as_str(), run.outcomes().await.len()), ("once\n", 1));
    run.model.assert_append_only();
}
