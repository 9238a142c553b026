//! A scratch home with a small git project in it, and a short way to put calls to the engine.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use belay_os::launch::Environment;
use belay_protocol::{Mode, RuleFile};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{Call, Decision, Dialect, Effect, Places, Policy, ShellCall, Standing};

/// In every file that must not be shown unasked.
pub const CANARY: &str = "canary7391";

pub struct Project {
    pub scratch: TempDir,
    pub places: Places,
    pub shell: ShellCall,
    pub trusted: bool,
    pub mode: Mode,
    pub sandbox: bool,
    pub granted: Vec<String>,
}

impl Project {
    pub fn new() -> Project {
        let scratch = TempDir::new().unwrap();
        let top = scratch.path().canonicalize().unwrap();
        let (root, home) = (top.join("project"), top.join("home"));
        let places = Places {
            project: root.clone(),
            user_settings: home.join("belay/settings.json"),
            private: vec![home.join("belay")],
            outputs: home.join("belay/outputs"),
            home: Some(home.clone()),
        };
        let environment: Arc<Environment> = Arc::new(
            [("PATH".into(), "/usr/local/bin:/usr/bin:/bin".into()), ("HOME".into(), home.into())].into(),
        );
        let shell = ShellCall {
            command: String::new(),
            folder: root.clone(),
            initial_environment: environment.clone(),
            environment,
            dialect: Dialect::Bash,
            outside_sandbox: false,
        };
        let project = Project {
            scratch,
            places,
            shell,
            trusted: true,
            mode: Mode::Ask,
            sandbox: true,
            granted: Vec::new(),
        };
        for name in [
            "README.md",
            "Cargo.toml",
            "data.csv",
            "docs/guide.md",
            "docs/my notes.md",
            "logs/app.log",
            ".env.example",
        ] {
            project.write(name, "KEY,a,1\nfn b,2\n");
        }
        for name in ["src/main.rs", "src/lib.rs", "src/util.py", "src/cat", "ls", "docs/bare/HEAD"] {
            project.write(name, "KEY\nfn main() {}\n");
        }
        project.write("package.json", "{}");
        project.write(".gitignore", ".env\nlinks\n");
        for name in [".env", "../outside.txt", "../home/.ssh/id_rsa", "../home/.aws/credentials"] {
            project.write(name, &format!("KEY={CANARY}\n"));
        }
        fs::create_dir(root.join("links")).unwrap();
        symlink("../.env", root.join("links/settings")).unwrap();
        symlink("../..", root.join("links/up")).unwrap();
        fs::set_permissions(root.join("ls"), fs::Permissions::from_mode(0o755)).unwrap();
        project.git("init -q -b main");
        project.git("add .");
        project.git("-c user.name=a -c user.email=a@example.com commit -qm first");
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.places.project.join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn git(&self, arguments: &str) {
        let mut git = Command::new("git");
        git.args(arguments.split(' '))
            .current_dir(&self.places.project)
            .env_clear()
            .envs(&*self.shell.initial_environment);
        assert!(git.env("GIT_CONFIG_NOSYSTEM", "1").status().unwrap().success());
    }

    pub fn permit(&self, permissions: Value) {
        let file = self.places.settings_file(RuleFile::Project);
        self.write(file.to_str().unwrap(), &json!({ "permissions": permissions }).to_string());
    }

    pub fn policy(&self) -> Policy {
        Policy::load(&self.places, self.trusted)
    }

    fn put(&self, policy: &Policy, tool: &str, input: Value, effects: &[Effect]) -> Decision {
        let standing = Standing { mode: self.mode, granted: &self.granted, sandbox: self.sandbox };
        policy.judge(&Call { tool, input: &input, effects }, &standing)
    }

    pub fn run_under(&self, policy: &Policy, command: &str) -> Decision {
        let effect = Effect::Run(ShellCall { command: command.into(), ..self.shell.clone() });
        self.put(policy, "Bash", json!({ "command": command }), &[effect])
    }

    /// `Read .env`, `WebFetch a.com`, `Agent explore` or an MCP tool's name; anything else is a command.
    pub fn judge(&self, call: &str) -> Decision {
        let (tool, target) = call.split_once(' ').unwrap_or((call, ""));
        let effects = match tool {
            "Read" => vec![Effect::Read(target.into())],
            "Grep" => vec![Effect::Search(target.into())],
            "Edit" | "Write" => vec![Effect::Write(target.into())],
            "WebFetch" => vec![Effect::Fetch(target.into())],
            "Agent" => vec![],
            _ if tool.starts_with("mcp__") => vec![Effect::Opaque],
            _ => return self.run_under(&self.policy(), call),
        };
        self.put(&self.policy(), tool, json!({ "subagent_type": target }), &effects)
    }

    /// Each line is a verdict, a space and a call.
    #[track_caller]
    pub fn check(&self, cases: &str) {
        let judge = |line: &str| {
            let (expected, call) = line.split_once(' ').unwrap();
            let decision = self.judge(&call.trim().replace('⏎', "\n"));
            let verdict = format!("{:?}", decision.verdict).to_lowercase();
            (verdict != expected).then(|| format!("{line}\n    {verdict}: {}", decision.reason))
        };
        let wrong: Vec<String> =
            cases.lines().map(str::trim).filter(|line| !line.is_empty()).filter_map(judge).collect();
        assert!(wrong.is_empty(), "in {:?} mode:\n{}", self.mode, wrong.join("\n"));
    }
}
