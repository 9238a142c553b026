//! How each agent is started, and what it calls its tools.

use std::path::{Path, PathBuf};

use belay_scripted::{Reply, call};
use belay_tests::{Scratch, program};
use serde_json::json;
use tokio::process::Command;

const MODEL: &str = "claude-sonnet-5-6";

#[derive(Clone)]
pub struct Agent {
    pub name: &'static str,
    kind: Kind,
    program: PathBuf,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Belay { mode: &'static str },
    ClaudeCode,
    Codex,
    OpenCode,
    Pi,
}

#[derive(Clone)]
pub enum Work {
    Read(String),
    Edit {
        file: String,
        old: String,
        new: String,
    },
    Run(String),
    Search(String),
    /// One of Belay's own tools.
    Call(&'static str, serde_json::Value),
}

impl Agent {
    pub fn belay() -> Self {
        Self { name: "Belay", kind: Kind::Belay { mode: "edits" }, program: program("belay") }
    }

    /// As for Claude Code: every call is still analysed and judged.
    pub fn allow_the_work(scratch: &Scratch) {
        let settings = json!({"permissions": {"allow": ["Bash", "WebFetch", "mcp__s"]}});
        scratch.write("../data/settings.json", settings.to_string());
    }

    pub fn in_mode(&self, mode: &'static str) -> Self {
        Self { kind: Kind::Belay { mode }, ..self.clone() }
    }

    pub fn peers_in(folder: &Path) -> Vec<Self> {
        let modules = dunce::canonicalize(folder).unwrap().join("node_modules");
        // Codex's own program, so that it is not charged for the Node script that starts it.
        let codex =
            ignore::WalkBuilder::new(modules.join("@openai")).standard_filters(false).build().flatten();
        let codex =
            codex.map(|entry| entry.into_path()).find(|path| path.ends_with("codex") && path.is_file());
        [
            ("Claude Code", Kind::ClaudeCode, modules.join(".bin/claude")),
            ("Codex", Kind::Codex, codex.unwrap_or_default()),
            ("OpenCode", Kind::OpenCode, modules.join(".bin/opencode")),
            ("pi", Kind::Pi, modules.join(".bin/pi")),
        ]
        .into_iter()
        .filter(|(_, _, program)| program.is_file())
        .map(|(name, kind, program)| Self { name, kind, program })
        .collect()
    }

    pub fn command(&self, scratch: &Scratch, url: &str) -> Command {
        let mut command = scratch.command(&self.program);
        let line = match self.kind {
            Kind::Belay { mode } => {
                Self::allow_the_work(scratch);
                format!("run --provider anthropic --base-url {url} --model {MODEL} --trust --mode {mode} go")
            }
            Kind::ClaudeCode => {
                let switches =
                    [("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"), ("ENABLE_TOOL_SEARCH", "true")];
                command.env("ANTHROPIC_BASE_URL", url).envs(switches);
                format!("-p go --model {MODEL} --permission-mode acceptEdits --allowedTools Bash")
            }
            Kind::Codex => {
                let provider = format!(
                    "name = 's'\nbase_url = '{url}/v1'\nenv_key = 'OPENAI_API_KEY'\nwire_api = 'responses'"
                );
                let settings =
                    format!("model = 'gpt-5.5'\nmodel_provider = 's'\n[model_providers.s]\n{provider}\n");
                scratch.write("../home/.codex/config.toml", settings);
                "exec -s danger-full-access go".to_owned()
            }
            Kind::OpenCode => {
                let models = json!({MODEL: {"limit": {"context": 1_000_000, "output": 32_000}}});
                let provider = json!({"options": {"baseURL": format!("{url}/v1")}, "models": models});
                let settings =
                    json!({"model": format!("anthropic/{MODEL}"), "provider": {"anthropic": provider}});
                scratch.write("../home/opencode.json", settings.to_string());
                command
                    .env("OPENCODE_DISABLE_MODELS_FETCH", "1")
                    .env("OPENCODE_CONFIG", scratch.root.join("home/opencode.json"));
                "run --title x go".to_owned()
            }
            Kind::Pi => {
                scratch.write(
                    "../home/.pi/agent/models.json",
                    json!({"providers": {"anthropic": {"baseUrl": url}}}).to_string(),
                );
                command.env("PI_OFFLINE", "1");
                format!("-p --provider anthropic --model {MODEL} go")
            }
        };
        command.args(line.split(' '));
        command
    }

    pub fn ask_for(&self, work: &Work, project: &Path) -> Reply {
        let shell = |command: String| self.ask_for(&Work::Run(command), project);
        match (work, self.kind) {
            (Work::Call(tool, input), _) => call(*tool, input.clone()),

            (Work::Run(command), Kind::Belay { .. } | Kind::ClaudeCode) => {
                call("Bash", json!({"command": command}))
            }
            (Work::Run(command), Kind::Codex) => call("exec_command", json!({"cmd": command})),
            (Work::Run(command), Kind::OpenCode) => {
                call("bash", json!({"command": command, "description": "Run"}))
            }
            (Work::Run(command), Kind::Pi) => call("bash", json!({"command": command})),

            (Work::Read(file), Kind::Belay { .. } | Kind::ClaudeCode) => {
                call("Read", json!({"file_path": project.join(file)}))
            }
            (Work::Read(file), Kind::Codex) => shell(format!("cat {file}")),
            (Work::Read(file), Kind::OpenCode) => call("read", json!({"filePath": project.join(file)})),
            (Work::Read(file), Kind::Pi) => call("read", json!({"path": file})),

            (Work::Edit { file, old, new }, Kind::Belay { .. } | Kind::ClaudeCode) => {
                call("Edit", json!({"file_path": project.join(file), "old_string": old, "new_string": new}))
            }
            // Codex recognises this form and applies the patch itself, with no shell.
            (Work::Edit { file, old, new }, Kind::Codex) => shell(format!(
                "apply_patch <<'END'\n*** Begin Patch\n*** Update File: {file}\n@@\n-{old}\n+{new}\n*** End Patch\nEND\n"
            )),
            (Work::Edit { file, old, new }, Kind::OpenCode) => {
                call("edit", json!({"filePath": project.join(file), "oldString": old, "newString": new}))
            }
            (Work::Edit { file, old, new }, Kind::Pi) => {
                call("edit", json!({"path": file, "edits": [{"oldText": old, "newText": new}]}))
            }

            (Work::Search(pattern), Kind::Belay { .. }) => call("Grep", json!({"pattern": pattern})),
            (Work::Search(pattern), Kind::OpenCode) => call("grep", json!({"pattern": pattern})),
            (Work::Search(pattern), _) => shell(format!("grep -rn --exclude-dir=.git {pattern} .")),
        }
    }
}
