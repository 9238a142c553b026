//! `belay eval`, through the real loop, sandbox and MCP servers.

mod authoring;
mod improve;
mod runs;
mod shipped;
mod variants;
mod window;

use std::sync::Arc;

use belay_scripted::{Received, Reply, ScriptedModel, say};
use belay_tests::Scratch;
use serde_json::{Value, json};
use tokio::process::Command;

/// A project with a suite in it, and a model.
struct Lab {
    files: Scratch,
    model: ScriptedModel,
}

impl Lab {
    async fn new(script: impl FnMut(&Received) -> Reply + Send + 'static) -> Self {
        let files = Scratch::default();
        let models = json!({"scripted": {"prices": {"input": 3, "output": 15}}});
        let settings = json!({"model": "scripted", "providers": {"anthropic": {"models": models}}});
        files.write("../data/settings.json", settings.to_string());
        files.write("evals/suite.json", "{}");
        files.write("evals/start/notes.txt", "The code is 7.\n");
        Self { files, model: ScriptedModel::answering(script).await }
    }

    /// With the repository's own suite in place of an empty one.
    async fn shipped(script: impl FnMut(&Received) -> Reply + Send + 'static) -> Self {
        let lab = Self::new(script).await;
        let mut copy = lab.files.command("cp");
        assert!(copy.args(["-R", SHIPPED, "."]).status().await.unwrap().success());
        lab
    }

    /// The task's prompt is its name. Unless `fields` says otherwise, the answer must be 7.
    fn task(&self, name: &str, fields: Value) {
        let mut task =
            json!({"prompt": name, "folder": "start", "split": "train", "verify": [{"answer": 7}]});
        task.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        self.files.write(format!("evals/tasks/{name}.json"), task.to_string());
    }

    fn command(&self, words: &str) -> Command {
        let mut command =
            self.files.belay(&["--trust", "--provider", "anthropic", "--base-url", &self.model.base_url()]);
        command.args(words.split(' '));
        command
    }

    /// Gives all that it printed.
    async fn belay(&self, words: &str, code: i32) -> String {
        let output = self.command(words).output().await.unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert_eq!(output.status.code(), Some(code), "belay {words}: {printed}");
        printed
    }

    async fn report(&self, words: &str, code: i32) -> Value {
        self.belay(&format!("{words} --json ../report.json"), code).await;
        serde_json::from_str(&self.files.read("../report.json")).unwrap()
    }

    fn requests_for(&self, prompt: &str) -> Vec<Arc<Received>> {
        self.model.requests().into_iter().filter(|request| prompt_of(request) == prompt).collect()
    }
}

const SHIPPED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../evals");

/// The first line of the first message.
fn prompt_of(request: &Received) -> &str {
    let content = &request.messages()[0]["content"];
    let text = content.as_str().or_else(|| content.as_array()?.last()?["text"].as_str());
    text.unwrap().lines().next().unwrap()
}

/// How often the model has spoken.
fn round_of(request: &Received) -> usize {
    request.messages().iter().filter(|message| message["role"] == "assistant").count()
}

fn answer(text: &str) -> Reply {
    say(format!(
        "<reasoning>I looked.</reasoning><feedback>Read could be quicker.</feedback><answer>{text}</answer>"
    ))
}

fn attempts(report: &Value) -> impl Iterator<Item = &Value> {
    report["tasks"].as_array().unwrap().iter().flat_map(|task| task["attempts"].as_array().unwrap())
}

/// Each attempt as `task:verdict`.
fn verdicts(report: &Value) -> String {
    let word = |attempt: &Value| format!("{}:{}", attempt["task"], attempt["verdict"]).replace('"', "");
    attempts(report).map(word).collect::<Vec<_>>().join(" ")
}
