//! Tools that the model knows by name until it loads them, on every kind of provider.

mod loading;

use belay_protocol::*;
use belay_scripted::{ScriptedModel, call, say};
use belay_tests::*;
use serde_json::json;

use crate::assert_holds;

#[tokio::test]
async fn a_rare_built_in_is_found_by_what_it_is_for() {
    let tasks = json!({"tasks": [{"text": "Tie in", "status": "done"}]});
    let script =
        [call("ToolSearch", json!({"query": "keep a to-do list"})), call("TaskList", tasks), say("Done.")];
    let mut run = Scenario::new().model(script).await;
    assert!(!run.play().await.model.requests()[0].tool_names().contains(&"TaskList"));
    assert_holds(run.results(1)[0].text.lines().next().unwrap(), r#""name":"TaskList""#);
    assert!(!run.results(2)[0].is_error);
    run.model.assert_append_only();
}

#[tokio::test]
async fn a_model_without_tool_calling_works_through_tags() {
    let script = [
        say("Looking.\n<tool_call name=\"Read\">\n{\"file_path\": \"a.txt\"}\n</tool_call>").split_every(5),
        say(
            r#"<tool_call>{"name": "Edit", "arguments": {"file_path": "a.txt", "old_string": "one", "new_string": "二"}}</tool_call>"#,
        ),
        say("<tool_call name=\"Read\">{\"path\": </tool_call>"),
        say("Done."),
    ];
    let settings = json!({"providers": {"custom": {"textTools": true}}});
    let scenario = Scenario::new().file("a.txt", "one\n").user_settings(settings);
    let scenario = scenario
        .options(|options| (options.provider, options.model) = (Some("custom".into()), Some("m".into())));
    let mut run = scenario.model(script).await;
    run.send("change it").await;
    let (asked, _) = run.until_asked().await;
    run.answer(asked, Answer::Once).await;
    run.finish().await;

    assert_eq!(run.files().read("a.txt"), "二\n");
    let requests = run.model.requests();
    assert!(requests[0].tool_names().is_empty() && requests[0].system().contains("## Edit"));
    assert_holds(&requests[1].user_text(), "<tool_result name=\"Read\">\n1|one");
    assert_holds(&requests[3].user_text(), "not valid JSON");
    assert_eq!(run.outcomes().await.len(), 3);
    run.model.assert_append_only();
}

#[tokio::test]
async fn a_local_server_needs_only_its_kind_its_address_and_a_model() {
    for provider in ["openai-compatible", "ollama", "llama.cpp"] {
        for ending in ["", "/", "/v1"] {
            let (scratch, model) = (Scratch::default(), ScriptedModel::start([say("Hello.")]).await);
            let base_url = model.base_url() + ending;
            let arguments = ["run", "--provider", provider, "--base-url", &base_url, "--model", "m", "hi"];
            let output = scratch.belay(&arguments).output().await.unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), "Hello.\n", "{arguments:?}: {output:?}");
            assert_eq!(model.requests()[0].header("authorization"), None);
        }
    }
}
