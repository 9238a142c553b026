//! A real MCP server for tests. Its arguments are its quirks:
//!
//! - `legacy`, `silent`, `fragile`: answers the modern probe with an error, not at all, or by dying
//! - `modern`: has no `initialize`
//! - `slow`: waits before it reads; `mute`: never answers; `dead`: exits at once; `noisy`: prints a banner
//! - `stubborn`: outlives its input and ignores TERM
//! - `endless`: repeats one cursor; `bottomless`: has ever more pages; `malformed`: lists broken tools
//! - `http`: listens on loopback and prints its address; `oauth`: with a sign-in
//!
//! With `conformance URL` it is the client for the official suite instead.

mod conformance;
mod handler;
mod web;

use std::sync::LazyLock;
use std::time::Duration;

use rmcp::ServiceExt;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

fn has(quirk: &str) -> bool {
    static QUIRKS: LazyLock<Vec<String>> = LazyLock::new(|| std::env::args().collect());
    QUIRKS.iter().any(|each| each == quirk)
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    if has("conformance") {
        return conformance::drive(std::env::args().next_back().unwrap()).await;
    }
    eprintln!("started with token {}", std::env::var("FIXTURE_TOKEN").unwrap_or_default());
    if let Ok(file) = std::env::var("FIXTURE_PID_FILE") {
        std::fs::write(file, std::process::id().to_string()).unwrap();
    }
    #[cfg(unix)]
    let _ignored =
        has("stubborn").then(|| tokio::signal::unix::signal(tokio::signal::unix::SignalKind::terminate()));
    if has("dead") {
        eprintln!("Error: the database is missing\n    at main\nRuntime v1");
        std::process::exit(3);
    }
    if has("http") {
        return web::serve().await;
    }
    if has("noisy") {
        println!("Welcome to the fixture!");
    }
    if has("slow") || has("mute") {
        tokio::time::sleep(Duration::from_millis(if has("mute") { 300_000 } else { 900 })).await;
    }
    let (input, mut forward) = tokio::io::duplex(1 << 16);
    tokio::spawn(async move {
        let mut lines = BufReader::new(tokio::io::stdin()).lines();
        while let Ok(Some(line)) = lines.next_line().await {
            match intercept(&serde_json::from_str(&line).unwrap()) {
                Some(Value::Null) => {}
                Some(answer) => println!("{answer}"),
                None => forward.write_all(format!("{line}\n").as_bytes()).await.unwrap(),
            }
        }
        if !has("stubborn") {
            std::process::exit(0);
        }
    });
    if let Ok(running) = handler::Fixture::default().serve((input, tokio::io::stdout())).await {
        running.waiting().await.unwrap();
    }
    if has("stubborn") {
        tokio::time::sleep(Duration::from_secs(300)).await;
    }
}

/// Answers that the library would not give. Null is silence.
fn intercept(request: &Value) -> Option<Value> {
    let unknown = json!({"jsonrpc": "2.0", "id": request["id"], "error": {"code": -32601, "message": "Method not found"}});
    match request["method"].as_str()? {
        "server/discover" if has("fragile") => std::process::exit(1),
        "server/discover" if has("silent") => Some(Value::Null),
        "server/discover" if has("legacy") => Some(unknown),
        "initialize" if has("modern") => Some(unknown),
        "tools/list" if has("malformed") => {
            let tools = json!([{"name": "echo", "inputSchema": {}}, {"name": "odd", "inputSchema": 7}, {"title": "x"}]);
            Some(json!({"jsonrpc": "2.0", "id": request["id"], "result": {"tools": tools}}))
        }
        _ => None,
    }
}
