//! Reading a suite: `suite.json`, and one file for each task under `tasks`.

use std::collections::{BTreeMap, HashMap};
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use belay_protocol::{EvalOptions, EvalSplit, EvalTask, EvalVariant, Problem};
use belay_settings::{Node, SettingsFile};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::verifier::Verifier;
use crate::{Result, copy, invalid};

pub(crate) const SUITE_FILE: &str = "suite.json";
pub(crate) const TASKS: &str = "tasks";
pub(crate) const CHECKS: &str = "checks";

pub struct Suite {
    /// The real path.
    pub(crate) folder: PathBuf,
    pub(crate) servers: Map<String, Value>,
    pub(crate) variants: BTreeMap<String, EvalVariant>,
    pub(crate) limits: Limits,
    pub(crate) tasks: Vec<Task>,
}

/// For one attempt.
#[derive(Debug, Clone, Copy, Deserialize, serde::Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    pub rounds: NonZeroU32,
    pub seconds: NonZeroU32,
    /// Sent and received, summed over its requests.
    pub tokens: NonZeroU32,
}

impl Default for Limits {
    fn default() -> Self {
        let [rounds, seconds, tokens] =
            [40, 600, 2_000_000].map(|limit| NonZeroU32::new(limit).unwrap_or(NonZeroU32::MAX));
        Self { rounds, seconds, tokens }
    }
}

pub(crate) struct Task {
    pub about: EvalTask,
    pub folder: Option<PathBuf>,
    pub setup: Option<String>,
    pub servers: Vec<String>,
    pub verifiers: Vec<Verifier>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct SuiteFile {
    servers: Map<String, Value>,
    variants: BTreeMap<String, EvalVariant>,
    limits: Limits,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct TaskFile {
    prompt: String,
    folder: Option<String>,
    setup: Option<String>,
    #[serde(default)]
    servers: Vec<String>,
    split: EvalSplit,
    #[serde(default)]
    tools: Vec<String>,
    verify: Vec<IgnoredAny>,
}

/// The hash of each folder, which many tasks may share.
type Hashes = HashMap<PathBuf, blake3::Hash>;

impl Suite {
    pub fn exists(folder: &Path) -> bool {
        folder.join(SUITE_FILE).exists()
    }

    /// Reports the first fault of every file, not only of the first.
    pub fn load(folder: &Path) -> std::result::Result<Self, Vec<Problem>> {
        let mut suite = Self::without_tasks(folder).map_err(|problem| vec![problem])?;
        let (mut problems, mut hashes) = (Vec::new(), Hashes::new());
        for path in task_files(&suite.folder.join(TASKS)).map_err(|problem| vec![problem])? {
            match SettingsFile::read(&path).and_then(|file| suite.read_task(&file, &mut hashes)) {
                Ok(task) => suite.tasks.push(task),
                Err(problem) => problems.push(problem),
            }
        }
        if problems.is_empty() { Ok(suite) } else { Err(problems) }
    }

    pub fn tasks(&self) -> Vec<EvalTask> {
        self.tasks.iter().map(|task| task.about.clone()).collect()
    }

    pub fn variant_names(&self) -> Vec<String> {
        self.variants.keys().cloned().collect()
    }

    pub(crate) fn select(&self, options: &EvalOptions) -> Result<Vec<EvalTask>> {
        let names = |pattern: &str, task: &EvalTask| match pattern.strip_suffix('*') {
            Some(start) => task.name.starts_with(start),
            None => task.name == pattern,
        };
        let mut tasks = self.tasks();
        if let Some(unknown) = options.tasks.iter().find(|name| !tasks.iter().any(|task| names(name, task))) {
            return Err(invalid(format!("The suite has no task named {unknown}.")));
        }
        tasks.retain(|task| options.tasks.is_empty() || options.tasks.iter().any(|name| names(name, task)));
        tasks.retain(|task| options.split.is_none_or(|split| split == task.split));
        if tasks.is_empty() {
            let kind = match options.split {
                None => "",
                Some(EvalSplit::Train) => "train ",
                Some(EvalSplit::HeldOut) => "held-out ",
            };
            let folder = self.folder.join(TASKS);
            return Err(invalid(format!("There is no {kind}task to run. Add one in {}.", folder.display())));
        }
        Ok(tasks)
    }

    /// Checks a task that is not yet saved.
    pub(crate) fn check_task(&self, path: &Path, text: String) -> std::result::Result<(), Problem> {
        self.read_task(&SettingsFile::parse(path, text)?, &mut Hashes::new()).map(drop)
    }

    /// A starting folder. One that held the verifiers would show them to the agent.
    pub(crate) fn starting_folder(&self, name: &str) -> std::result::Result<PathBuf, String> {
        let real = dunce::canonicalize(self.folder.join(name)).ok().filter(|path| path.is_dir());
        let real = real.ok_or_else(|| format!("the suite has no folder \"{name}\""))?;
        let is_reserved = [TASKS, CHECKS].iter().any(|own| real.starts_with(self.folder.join(own)));
        if is_reserved || real == self.folder || !real.starts_with(&self.folder) {
            return Err(format!("\"{name}\" must lie inside the suite, and outside {TASKS} and {CHECKS}"));
        }
        Ok(real)
    }

    fn without_tasks(folder: &Path) -> std::result::Result<Self, Problem> {
        let real = dunce::canonicalize(folder).ok().filter(|folder| Self::exists(folder));
        let missing = || whole(&folder.join(SUITE_FILE), "is missing. Start a suite with `belay eval init`");
        let folder = real.ok_or_else(missing)?;
        let file = SettingsFile::read(&folder.join(SUITE_FILE))?;
        let SuiteFile { servers, variants, limits } = file.typed("suite", file.root())?;
        for (name, node) in file.root().get("servers").and_then(Node::entries).unwrap_or_default() {
            if ["command", "url"].iter().all(|key| node.get(key).and_then(Node::as_str).is_none()) {
                return Err(
                    file.problem(node, format!("the server \"{name}\" needs a \"command\" or a \"url\""))
                );
            }
        }
        Ok(Self { folder, servers, variants, limits, tasks: Vec::new() })
    }

    fn read_task(&self, file: &SettingsFile, hashes: &mut Hashes) -> std::result::Result<Task, Problem> {
        let root = file.root();
        let fault = |key: &str, message: String| file.problem(root.get(key).unwrap_or(root), message);
        let written: TaskFile = file.typed("task", root)?;
        let prompt = written.prompt.trim().to_owned();
        if prompt.is_empty() {
            return Err(fault("prompt", "the prompt is empty".into()));
        }
        let is_twin = |other: &&Task| other.about.prompt == prompt && other.about.split != written.split;
        if let Some(twin) = self.tasks.iter().find(is_twin) {
            let message =
                format!("{} has this prompt in the other split, so it is not held out", twin.about.name);
            return Err(fault("prompt", message));
        }
        if let Some(unknown) = written.servers.iter().find(|name| !self.servers.contains_key(*name)) {
            return Err(fault("servers", format!("{SUITE_FILE} has no server \"{unknown}\"")));
        }
        if written.verify.is_empty() {
            return Err(fault("verify", "a task needs at least one verifier".into()));
        }
        let nodes = root.get("verify").and_then(Node::items).unwrap_or_default();
        let verifiers: Vec<_> =
            nodes.iter().map(|node| Verifier::read(file, node)).collect::<std::result::Result<_, _>>()?;

        let folder = written.folder.map(|name| self.starting_folder(&name)).transpose();
        let folder = folder.map_err(|message| fault("folder", message))?;
        let mut hasher = blake3::Hasher::new();
        hasher.update(file.typed::<Value>("task", root)?.to_string().as_bytes());
        let runs_commands =
            written.setup.is_some() || verifiers.iter().any(|it| matches!(it, Verifier::Command { .. }));
        let checks = Some(self.folder.join(CHECKS)).filter(|checks| runs_commands && checks.is_dir());
        for (key, folder) in [("folder", &folder), ("verify", &checks)] {
            let Some(folder) = folder else { continue };
            if !hashes.contains_key(folder) {
                hashes.insert(folder.clone(), copy::hash(folder).map_err(|error| fault(key, error.message))?);
            }
            hasher.update(hashes[folder].as_bytes());
        }
        let about = EvalTask {
            name: file.path().file_stem().unwrap_or_default().to_string_lossy().into_owned(),
            prompt,
            split: written.split,
            tools: written.tools,
            fingerprint: hasher.finalize().to_hex()[..16].to_owned(),
        };
        if self.tasks.iter().any(|other| other.about.name == about.name) {
            return Err(whole(file.path(), "another task has this name"));
        }
        Ok(Task { about, folder, setup: written.setup, servers: written.servers, verifiers })
    }
}

pub(crate) fn is_from(server: &str, tool: &str) -> bool {
    tool.starts_with(&format!("mcp__{server}__"))
}

/// Anything else in the folder is a fault: a task that is passed over in silence would skew the score.
fn task_files(folder: &Path) -> std::result::Result<Vec<PathBuf>, Problem> {
    let entries = match std::fs::read_dir(folder) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
        listed => listed.and_then(Iterator::collect::<std::io::Result<Vec<_>>>),
    };
    let mut files = Vec::new();
    for entry in entries.map_err(|error| whole(folder, &format!("cannot be read: {error}")))? {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_litter = name.starts_with(['.', '#']) || name.ends_with('~') || name.ends_with(".md");
        if name.ends_with(".json") && !is_litter {
            files.push(entry.path());
        } else if !is_litter && name != "thumbs.db" {
            return Err(whole(&entry.path(), "is not a task: each task is one .json file in this folder"));
        }
    }
    files.sort();
    Ok(files)
}

fn whole(path: &Path, message: &str) -> Problem {
    Problem { file: path.display().to_string(), line: None, message: message.to_owned() }
}
