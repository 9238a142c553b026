//! Plays the person and the model for the official client conformance suite, through the service
//! as the window uses it. It knows nothing of the scenarios: it signs in when told to, and uses
//! every tool, prompt and resource.

use belay_protocol::*;
use belay_tests::*;
use serde_json::{Value, json};

const MOST_SIGN_INS: usize = 3;

pub async fn drive(url: String) {
    let given = std::env::var("MCP_CONFORMANCE_CONTEXT").unwrap_or_default();
    let given: Value = serde_json::from_str(&given).unwrap_or_default();
    let oauth = json!({
        "clientId": given["client_id"],
        "clientSecret": given["client_secret"],
        "clientMetadataUrl": "https://conformance-test.local/client-metadata.json",
    });
    let servers =
        json!({"mcpServers": {"s": {"type": "http", "url": url, "oauth": oauth, "timeout": 10_000}}});
    let mut run = Scenario::new().user_settings(servers).model([]).await;
    for sign_ins in 0..=MOST_SIGN_INS {
        if matches!(status(&run).await, ServerStatus::Ready { .. }) {
            use_everything(&mut run, &given).await;
        }
        if status(&run).await != ServerStatus::NeedsSignIn
            || sign_ins == MOST_SIGN_INS
            || !sign_in(&mut run).await
        {
            break;
        }
    }
    eprintln!("{:?}", status(&run).await);
    run.service.shut_down().await;
}

async fn status(run: &Run) -> ServerStatus {
    run.service.start_servers(&run.project).await.unwrap().remove(0).status
}

async fn sign_in(run: &mut Run) -> bool {
    let page =
        match run.service.handle(Request::SignIn { project: run.project.clone(), name: "s".into() }).await {
            Ok(Reply::SignIn(page)) => browse(&page).await,
            other => format!("{other:?}"),
        };
    eprintln!("{page}");
    // The restart follows the page at once.
    tokio::time::sleep(std::time::Duration::from_millis(100)).await;
    page.contains("You are signed in")
}

async fn use_everything(run: &mut Run, given: &Value) {
    let (service, project) = (run.service.clone(), run.project.clone());
    let mut calls = Vec::new();
    for call in given["toolCalls"].as_array().into_iter().flatten() {
        calls.push((format!("mcp__s__{}", call["name"].as_str().unwrap()), call["arguments"].clone()));
    }
    if calls.is_empty() {
        let tools =
            service.list_tools(&project).await.unwrap().into_iter().filter(|tool| tool.server.is_some());
        calls.extend(tools.map(|tool| (tool.name, sample(&tool.schema))));
    }
    let resources =
        service.call(&project, Mode::Bypass, "McpResource".into(), r#"{"server":"s"}"#.into()).await;
    let listed = resources.unwrap().result.text;
    let uris = listed.lines().filter_map(|line| Some(line.split_once(" | ")?.0));
    calls.extend(uris.map(|uri| ("McpResource".into(), json!({"server": "s", "uri": uri}))));
    for prompt in service.mcp_prompts(&project) {
        eprintln!("{:?}", service.mcp_prompt(&project, &prompt.name, "").await);
    }
    for (tool, input) in calls {
        let call = ask!(
            run,
            RunTool { project: project.clone(), mode: Mode::Bypass, tool, input: input.to_string() }
        );
        loop {
            match run.until_card(|card| Some(card.state.clone())).await {
                (id, CallState::Done { outcome }) if id == call => break eprintln!("{:?}", outcome.detail),
                (_, CallState::Questioning { .. }) => {
                    ask!(run, AnswerForm { call, answer: FormAnswer::Accept { value: json!({}) } })
                }
                _ => {}
            }
        }
    }
}

fn sample(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.map(|name| (name, sample(&schema["properties"][name]))).collect()
        }
        Some("number" | "integer") => json!(2),
        Some("boolean") => json!(true),
        _ => json!("a"),
    }
}
