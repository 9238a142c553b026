//! Has a model write tasks.

use std::fs;
use std::path::{Path, PathBuf};

use belay_text::{Limit, shorten};
use ignore::WalkBuilder;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{create, slug};
use crate::answer::json_in;
use crate::suite::{TASKS, is_from};
use crate::{Bench, Result, invalid};

const MOST_DRAFTS: u32 = 50;
const DRAFTER: &str = r#"You write tasks that evaluate an agent's tools. A good task is one that a real user would ask. It needs several calls and some judgement, does not name the tools, and has an outcome that can be checked. State as an expected answer only what you can see for yourself in the files given; otherwise use a judge.

Reply with one JSON object:
{"tasks": [{"name": "short-name", "prompt": "…", "tools": ["the tools expected"], "verify": [VERIFIER, …]}]}
A verifier is one of:
{"command": "a shell command that must exit 0"}
{"file": "path", "contains": ["…"], "lacks": ["…"]}
{"answer": ["a fact that the answer must state"]}
{"judge": "what must be true of the calls and the answer"}"#;

#[derive(Deserialize)]
struct Drafts {
    tasks: Vec<Map<String, Value>>,
}

/// Drafts go in a folder of their own, so that none runs before the person has read it.
pub async fn draft(
    bench: &Bench<'_>,
    wanted: &[String],
    folder: Option<&str>,
    count: u32,
) -> Result<Vec<PathBuf>> {
    if !(1..=MOST_DRAFTS).contains(&count) {
        return Err(invalid(format!("Ask for 1 to {MOST_DRAFTS} tasks.")));
    }
    let suite = bench.suite;
    let start = folder.map(|name| suite.starting_folder(name)).transpose().map_err(invalid)?;
    let room = Limit { tokens: bench.stage.model(None).await?.context_tokens / 4, ..Limit::NONE };
    let mut servers = Vec::from_iter(suite.servers.keys().cloned());
    servers.retain(|server| wanted.is_empty() || wanted.iter().any(|it| it == server || is_from(server, it)));
    let mut tools = bench.tools_with(&servers).await?;

    let names = |wanted: &str, tool: &str| tool == wanted || is_from(wanted, tool);
    if let Some(unknown) = wanted.iter().find(|wanted| !tools.iter().any(|tool| names(wanted, &tool.name))) {
        return Err(invalid(format!("{unknown} is neither a tool nor one of the suite's servers.")));
    }
    tools.retain(|tool| wanted.is_empty() || wanted.iter().any(|wanted| names(wanted, &tool.name)));
    let (tools, files) = (json!(tools).to_string(), start.as_deref().map(excerpts).unwrap_or_default());
    let request = format!(
        "<tools>\n{}\n</tools>\n<files>\n{}</files>\nWrite {count} tasks.",
        room.head(&tools),
        room.head(&files)
    );
    let said = bench.unless_stopped(bench.stage.ask(DRAFTER, request)).await?;

    let useless = |fault: String| invalid(format!("The model drafted no usable task: {fault}."));
    let (mut written, mut fault) = (Vec::new(), "its list is empty".to_owned());
    for task in json_in::<Drafts>(&said.text).map_err(useless)?.tasks.iter().take(count as usize) {
        let split = if written.len() % 3 == 2 { "held-out" } else { "train" };
        let mut file =
            json!({"prompt": task.get("prompt"), "folder": folder, "servers": servers, "split": split});
        for key in ["tools", "verify"] {
            file[key] = task.get(key).cloned().unwrap_or(json!([]));
        }
        let text = format!("// Drafted by a model. Check it, then move it to {TASKS}.\n{file:#}\n");
        let name = slug(task.get("name").and_then(Value::as_str).unwrap_or_default());
        let numbered = |number| suite.folder.join("drafts").join(format!("{name}-{number}.json"));
        let path = (1..u32::MAX).map(numbered).find(|path| !path.exists()).unwrap_or_default();
        match suite.check_task(&path, text.clone()) {
            Ok(()) => written.push(create(path, text.as_bytes())?),
            Err(problem) => fault = problem.message,
        }
    }
    if written.is_empty() { Err(useless(fault)) } else { Ok(written) }
}

/// The start of each text file that holds no secrets.
fn excerpts(folder: &Path) -> String {
    let excerpt = |entry: ignore::DirEntry| {
        let path = entry.path();
        entry.metadata().ok().filter(|about| about.is_file() && about.len() < 1_000_000)?;
        let bytes = fs::read(path).ok().filter(|bytes| !belay_text::is_binary(bytes))?;
        let (name, text) =
            (belay_text::display_path(path, folder), shorten(&belay_text::decode(&bytes), 3000));
        (!belay_permissions::is_secret_file(path)).then(|| format!("--- {name}\n{text}\n"))
    };
    WalkBuilder::new(folder)
        .sort_by_file_name(Ord::cmp)
        .build()
        .flatten()
        .filter_map(excerpt)
        .take(200)
        .collect()
}
