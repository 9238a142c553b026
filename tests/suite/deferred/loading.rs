//! Loading and calling a real server's tools.

use std::collections::BTreeMap;

use belay_protocol::*;
use belay_scripted::{Reply, call, say};
use belay_tests::*;
use serde_json::{Value, json};

use crate::assert_holds;

const ECHO: &str = "mcp__s__echo";

#[derive(Debug, Clone, Copy, PartialEq)]
enum Calling {
    Directly,
    Dispatched,
    InTags,
}

const PROVIDERS: [(&str, &str, Calling); 7] = [
    ("anthropic", "claude-sonnet-5-6", Calling::Directly),
    ("anthropic", "m", Calling::Dispatched),
    ("openai", "gpt-6.2-sol", Calling::Directly),
    ("openai", "m", Calling::Dispatched),
    ("vllm", "m", Calling::Dispatched),
    ("ollama", "m", Calling::Dispatched),
    ("custom", "m", Calling::InTags),
];

impl Calling {
    fn plain(self, tool: &str, input: Value) -> Reply {
        match self {
            Self::InTags => say(format!("<tool_call name=\"{tool}\">{input}</tool_call>")),
            _ => call(tool, input),
        }
    }

    fn search(self, query: &str) -> Reply {
        self.plain("ToolSearch", json!({"query": query}))
    }

    fn loaded(self, tool: &str, input: Value) -> Reply {
        match self {
            Self::Directly => call(tool, input),
            _ => self.plain("CallTool", json!({"name": tool, "input": input})),
        }
    }
}

fn scenario(provider: &str, model: &str, servers: Value) -> Scenario {
    Scenario::new()
        .headless()
        .trusted()
        .mode(Mode::Bypass)
        .file(".mcp.json", json!({"mcpServers": servers}).to_string())
        .user_settings(json!({"providers": {"custom": {"textTools": true}}}))
        .options(|options| (options.provider, options.model) = (Some(provider.into()), Some(model.into())))
}

fn usual_server() -> Value {
    json!({"s": {"command": program("mcp-fixture")}})
}

fn server_of(file: &str) -> Value {
    json!({"command": program("mcp-fixture"), "env": {"FIXTURE_TOOLS": file}})
}

/// A turn that begins once every server has its tools.
async fn play(run: &mut Run) -> &mut Run {
    loop {
        let servers = ask!(run, ListServers { project: run.project.clone() });
        if !servers.is_empty() && servers.iter().all(|server| server.status != ServerStatus::Starting) {
            return run.play().await;
        }
        run.until(|event| matches!(event, Event::Servers { .. }).then_some(())).await;
    }
}

/// All that is new to the model in this request, in whatever form its wire has.
fn news(run: &Run, request: usize) -> String {
    let results: String = run.results(request).into_iter().map(|result| result.text).collect();
    results + &run.model.requests()[request].user_text()
}

#[tokio::test]
async fn loading_a_tool_leaves_the_prefix_alone_on_every_wire_and_over_a_restart() {
    for (provider, model, calling) in PROVIDERS {
        let echo = |word: &str| calling.loaded(ECHO, json!({"word": word}));
        let script = [
            echo("early"),
            calling.search("zebra"),
            calling.search("repeat a word"),
            echo("one"),
            say("Done."),
            echo("two"),
            say("Done."),
        ];
        let mut run = scenario(provider, model, usual_server()).model(script).await;
        play(&mut run).await.restart().await;
        play(&mut run).await;

        let first = run.model.requests()[0].body.to_string();
        assert_holds(&first, "mcp__s__{ask,die,echo,");
        assert_eq!(first.contains("Repeats."), model.starts_with("claude"), "{provider} {model}");
        assert_holds(&news(&run, 1), "mcp__s__echo is not loaded yet. Call ToolSearch");
        assert_holds(&news(&run, 2), "Try other words");
        assert_holds(&news(&run, 3), r#""required":["word"]"#);
        assert_eq!(news(&run, 3).contains("CallTool"), calling != Calling::Directly, "{provider} {model}");
        assert_holds(&news(&run, 4), r#"echo {"word":"one"}"#);
        assert_holds(&news(&run, 6), r#"echo {"word":"two"}"#);
        run.model.assert_append_only();
    }
}

#[tokio::test]
async fn a_tool_that_changed_or_came_late_is_loaded_as_text() {
    let tools = |names: &[&str], description: &str| {
        let tool =
            |name| json!({"name": name, "description": description, "inputSchema": {"type": "object"}});
        names.iter().map(tool).collect::<Value>().to_string()
    };
    for (provider, model, _) in [PROVIDERS[0], PROVIDERS[2]] {
        let script = [
            say("Hello."),
            Calling::Dispatched.search("select:old,late"),
            Calling::Dispatched.loaded("mcp__s__late", json!({})),
            say("Done."),
        ];
        let scenario = scenario(provider, model, json!({"s": server_of("tools.json")}));
        let mut run = scenario.file("tools.json", tools(&["old"], "Before.")).model(script).await;
        play(&mut run).await.files().write("tools.json", tools(&["old", "late"], "After."));
        run.restart().await;
        play(&mut run).await;

        assert_holds(&news(&run, 1), "mcp__s__late");
        assert_eq!(news(&run, 2).matches("After.").count(), 2);
        assert_holds(&news(&run, 2), "CallTool");
        assert_eq!(news(&run, 3), "late {}");
        run.model.assert_append_only();
    }
}

#[tokio::test]
async fn rules_see_through_the_dispatcher_and_hide_a_tool_from_the_search() {
    let calling = Calling::Dispatched;
    let script = [
        calling.search("select:echo,env,Read,nothing"),
        calling.loaded("mcp__s__env", json!({"name": "HOME"})),
        calling.loaded(ECHO, json!({"word": "hi"})),
        call("CallTool", json!({"name": ECHO, "word": "hi"})),
        say("Done."),
    ];
    let rules = json!({"permissions": {"deny": ["mcp__s__env"]}});
    let scenario = scenario("vllm", "m", usual_server()).mode(Mode::Ask).user_settings(rules);
    let mut run = scenario.model(script).await;
    play(&mut run).await;

    assert_holds(&news(&run, 1), "Already in your tool list: Read.\nNo tool is named: env, nothing.");
    assert_holds(&news(&run, 2), "denied by a permission rule");
    assert_eq!(run.outcomes().await[2].1.status, CallStatus::Refused);
    assert_holds(&news(&run, 4), "Invalid input for CallTool");
}

#[tokio::test]
async fn without_the_search_every_tool_is_loaded_at_once() {
    let rules = json!({"permissions": {"deny": ["ToolSearch"]}});
    let scenario = scenario("anthropic", "claude-sonnet-5-6", usual_server()).user_settings(rules);
    let mut run = scenario.model([call(ECHO, json!({"word": "hi"})), say("Done.")]).await;
    assert_eq!(play(&mut run).await.results(1)[0].text, r#"echo {"word":"hi"}"#);
    let first = run.model.requests().remove(0);
    assert!(first.tool_names().contains(&ECHO) && !first.tool_names().contains(&"CallTool"));
}

#[tokio::test]
async fn a_definition_that_does_not_fit_is_not_loaded() {
    let tool =
        |name| json!({"name": name, "description": "long ".repeat(200), "inputSchema": {"type": "object"}});
    let calling = Calling::Dispatched;
    let script = [calling.search("select:a,b"), calling.loaded("mcp__s__b", json!({})), say("Done.")];
    let scenario = scenario("vllm", "m", json!({"s": server_of("tools.json")}))
        .file("tools.json", json!([tool("a"), tool("b")]).to_string())
        .user_settings(json!({"budgets": {"resultCharacters": 1500}}));
    let mut run = scenario.model(script).await;
    play(&mut run).await;

    let found = news(&run, 1);
    assert_eq!(serde_json::from_str::<Value>(found.lines().next().unwrap()).unwrap()["name"], "mcp__s__a");
    assert_holds(&found, "by name): mcp__s__b.");
    assert_holds(&news(&run, 2), "not loaded yet");
}

#[tokio::test]
async fn the_first_request_stays_small_with_hundreds_of_real_tools() {
    let mut servers: BTreeMap<String, Vec<Value>> = BTreeMap::new();
    for line in include_str!("../../../src-tauri/crates/tools/src/search/tests/tools.jsonl").lines() {
        let (server, name, description, _): (String, String, String, Value) =
            serde_json::from_str(line).unwrap();
        let tool = json!({"name": name, "description": description, "inputSchema": {"type": "object"}});
        servers.entry(server).or_default().push(tool);
    }
    for (provider, model, _) in [PROVIDERS[0], PROVIDERS[2], PROVIDERS[4]] {
        let entries = servers.keys().map(|name| (name.clone(), server_of(&format!("{name}.json")))).collect();
        let scenario = servers.iter().fold(scenario(provider, model, entries), |scenario, (name, tools)| {
            scenario.file(&format!("{name}.json"), json!(tools).to_string())
        });
        let mut run = scenario.model([say("Hello.")]).await;
        let first = play(&mut run).await.model.requests().remove(0);
        assert!(first.size_seen() <= 17_000, "{provider}: {} bytes", first.size_seen());
        servers.keys().for_each(|name| assert_holds(&first.body.to_string(), &format!("mcp__{name}__")));
    }
}
