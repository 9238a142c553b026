//! Ways to come by tasks: a starter suite, a model's drafts, and a past conversation.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use belay_text::{Limit, shorten};
use ignore::WalkBuilder;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::answer::json_in;
use crate::suite::{TASKS, is_from};
use crate::{Bench, Result, Suite, at, copy, invalid};

const STARTER: [(&str, &str); 5] = [
    ("suite.json", include_str!("../starter/suite.json")),
    ("tasks/find-port.json", include_str!("../starter/tasks/find-port.json")),
    ("tasks/raise-timeout.json", include_str!("../starter/tasks/raise-timeout.json")),
    ("projects/sample/defaults.conf", include_str!("../starter/projects/sample/defaults.conf")),
    ("projects/sample/staging.conf", include_str!("../starter/projects/sample/staging.conf")),
];
const MOST_DRAFTS: u32 = 50;
const DRAFTER: &str = r#"You write tasks that evaluate an agent's tools. A good task is one that a real user would ask. It needs several calls and some judgement, does not name the tools, and has an outcome that can be checked. State as an expected answer only what you can see for yourself in the files given; otherwise use a judge.

Reply with one JSON object:
{"tasks": [{"name": "short-name", "prompt": "…", "tools": ["the tools expected"], "verify": [VERIFIER, …]}]}
A verifier is one of:
{"command": "a shell command that must exit 0"}
{"file": "path", "contains": ["…"], "lacks": ["…"]}
{"answer": ["a fact that the answer must state"]}
{"judge": "what must be true of the calls and the answer"}"#;

/// Returns the files written.
pub fn init(folder: &Path) -> Result<Vec<PathBuf>> {
    if let Some((name, _)) = STARTER.iter().find(|(name, _)| folder.join(name).exists()) {
        return Err(invalid(format!(
            "{} is there already, so nothing was written.",
            folder.join(name).display()
        )));
    }
    STARTER.iter().map(|(name, text)| create(folder.join(name), text.as_bytes())).collect()
}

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

pub struct PastConversation {
    pub project: PathBuf,
    /// The person's messages.
    pub requests: Vec<String>,
    pub last_message: String,
    pub tools: Vec<String>,
    /// Each file that it changed, with what the file held before, if there was one.
    pub changed: Vec<(String, Option<Vec<u8>>)>,
    /// Files that must not be copied.
    pub is_hidden: std::sync::Arc<dyn Fn(&Path) -> bool + Send + Sync>,
}

/// The starting folder is the project as it is now, with the conversation's changes taken back.
pub fn save_task(suite: &Suite, name: &str, past: PastConversation) -> Result<Vec<PathBuf>> {
    if name != slug(name) {
        return Err(invalid(format!(
            "Name the task with lower-case letters, digits and hyphens, as {}.",
            slug(name)
        )));
    }
    let (folder, file) = (format!("projects/{name}"), suite.folder.join(TASKS).join(format!("{name}.json")));
    let start = suite.folder.join(&folder);
    if let Some(taken) = [&file, &start].into_iter().find(|path| path.exists()) {
        return Err(invalid(format!("{} is there already. Choose another name.", taken.display())));
    }
    let mut rubric = format!(
        "The agent achieves what this earlier run did. It ended: {}",
        shorten(&past.last_message, 2000)
    );
    if !past.changed.is_empty() {
        let paths = Vec::from_iter(past.changed.iter().map(|(path, _)| path.as_str()));
        rubric += &format!(" It changed {}.", shorten(&paths.join(", "), 1000));
    }
    let is_used = |server: &&String| past.tools.iter().any(|tool| is_from(server, tool));
    let task = json!({
        "prompt": past.requests.join("\n\n"),
        "folder": folder,
        "servers": Vec::from_iter(suite.servers.keys().filter(is_used)),
        "split": "train",
        "tools": past.tools,
        "verify": [{"judge": rubric}],
    });
    let text = format!(
        "// Saved from a conversation. A command or an answer checks more surely than a judge.\n{task:#}\n"
    );
    let saved = rebuild_start(suite, &past, &start)
        .and_then(|()| suite.check_task(&file, text.clone()).map_err(invalid))
        .and_then(|()| create(file, text.as_bytes()));
    if saved.is_err() {
        fs::remove_dir_all(&start).ok();
    }
    Ok(vec![saved?, start])
}

fn rebuild_start(suite: &Suite, past: &PastConversation, start: &Path) -> Result<()> {
    let (own, is_hidden) = (suite.folder.clone(), past.is_hidden.clone());
    let is_left_out = move |path: &Path| {
        path.starts_with(&own) || path.ends_with(".git") || path.ends_with(".belay") || is_hidden(path)
    };
    let leaves_out = is_left_out.clone();
    let mut walk = WalkBuilder::new(&past.project);
    walk.hidden(false).require_git(false).filter_entry(move |entry| !leaves_out(entry.path()));
    fs::create_dir_all(start).map_err(at(start))?;
    copy::copy(walk.build(), &past.project, start)?;
    for (path, before) in &past.changed {
        let target = start.join(path);
        let is_linked = target.ancestors().take_while(|above| *above != start).any(Path::is_symlink);
        if !target.starts_with(start) || is_linked || is_left_out(&past.project.join(path)) {
            continue;
        }
        match before {
            Some(bytes) => belay_os::save::save_without_journal(&target, bytes).map_err(at(&target))?,
            None if target.is_file() => fs::remove_file(&target).map_err(at(&target))?,
            None => {}
        }
    }
    Ok(())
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

fn slug(name: &str) -> String {
    let lower = name.to_lowercase();
    let words: Vec<_> =
        lower.split(|it: char| !it.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "task".to_owned() } else { words.join("-").chars().take(50).collect() }
}

/// Never writes over a file.
fn create(path: PathBuf, bytes: &[u8]) -> Result<PathBuf> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder.and_then(|()| fs::File::create_new(&path)?.write_all(bytes)).map_err(at(&path))?;
    Ok(path)
}
