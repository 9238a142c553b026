//! Every test runs real commands on a real terminal, against files and servers of its own.

mod explain;
mod files;
mod git;
mod lifetime;
mod network;
mod rehearsal;
mod seatbelt;

use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;

use belay_os::launch::{Confined, Confinement, Launch};
use belay_protocol::SandboxGrants;
use portable_pty::{CommandBuilder, PtySize, native_pty_system};
use tempfile::TempDir;

use crate::{Hides, Sandbox, Site};

const SECRET: &str = "planted-secret";
const ENVIRONMENT: [(&str, &str); 7] = [
    ("PATH", "/usr/local/bin:/usr/bin:/bin"),
    ("GIT_PAGER", "cat"),
    ("GIT_CONFIG_NOSYSTEM", "1"),
    ("GIT_AUTHOR_NAME", "Test"),
    ("GIT_COMMITTER_NAME", "Test"),
    ("EMAIL", "test@example.invalid"),
    ("LC_ALL", "C"),
];

const HIDDEN: &str = "hides secret files";
const READ_ONLY: &str = "can write only";
const PINNED: &str = "cannot move";

/// A scratch home under /tmp, with a project and Belay's data in it.
struct World {
    sandbox: Sandbox,
    grants: SandboxGrants,
    hides: Hides,
    home: PathBuf,
    project: PathBuf,
    root: TempDir,
}

impl World {
    fn new() -> Self {
        Self::laid_out("home/project", "home/data")
    }

    fn laid_out(project: &str, data: &str) -> Self {
        let root = tempfile::tempdir_in("/tmp").unwrap();
        let [home, project, data] = ["home", project, data].map(|name| root.path().join(name));
        for folder in [&home, &project, &data.join("spills")] {
            fs::create_dir_all(folder).unwrap();
        }
        let site = Site {
            project: project.clone(),
            home: home.clone(),
            readable: vec![data.join("spills")],
            private: vec![data],
        };
        let hides = Arc::new(|path: &Path| {
            belay_permissions::is_secret_file(path)
                || path.ends_with("config/denied.txt")
                || path.parent().is_some_and(|folder| folder.ends_with("vault"))
        });
        Self { sandbox: Sandbox::new(site), grants: SandboxGrants::default(), hides, home, project, root }
    }

    /// Runs a script as the person would, with no walls.
    #[track_caller]
    fn outside(&self, script: &str) -> String {
        let mut shell = Command::new("/bin/bash");
        shell
            .args(["-ec", script])
            .env_clear()
            .envs(ENVIRONMENT)
            .env("HOME", &self.home)
            .env("SECRET", SECRET);
        let output = shell.current_dir(&self.project).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    fn launch(&self, script: &str) -> Launch {
        let variables = ENVIRONMENT.iter().map(|(name, value)| (name.into(), value.into()));
        Launch {
            program: "/bin/bash".into(),
            arguments: vec!["-ec".into(), script.into()],
            folder: self.project.clone(),
            environment: variables.chain([("HOME".into(), self.home.clone().into())]).collect(),
            scratch: None,
        }
    }

    fn walls(&self) -> Arc<dyn Confinement> {
        self.sandbox.walls(self.grants.clone(), self.hides.clone())
    }

    fn start(&self, script: &str) -> Running {
        Running::start(&*self.walls(), self.launch(script))
    }

    #[track_caller]
    fn works(&self, script: &str) -> String {
        let (succeeded, output) = self.start(script).finish();
        assert!(succeeded, "{script}: {output}");
        output
    }

    /// Each script must start, fail, show no secret, and get an explanation that holds `why`.
    #[track_caller]
    fn check_refused(&self, why: &str, scripts: &[&str]) {
        for script in scripts {
            let (succeeded, output) = self.start(&format!("echo started; {script}")).finish();
            assert!(output.starts_with("started"), "{script}: {output}");
            assert!(!succeeded && !output.contains(SECRET), "{script} got through: {output}");
            let explanation = self.walls().explain_failure(&output).unwrap_or_default();
            assert!(explanation.contains(why), "{script}: {output}: {explanation}");
        }
    }

    fn listing(&self) -> String {
        self.outside("find . -printf '%p %y %m\\n' | sort")
    }
}

struct Running {
    child: Box<dyn portable_pty::Child + Send + Sync>,
    output: BufReader<Box<dyn Read + Send>>,
    input: Box<dyn Write + Send>,
    _guard: Box<dyn Send + Sync>,
}

impl Running {
    fn start(walls: &dyn Confinement, launch: Launch) -> Self {
        let Confined { launch, guard } = walls.confine(launch).unwrap();
        let terminal = native_pty_system().openpty(PtySize::default()).unwrap();
        let mut command = CommandBuilder::new(launch.program);
        command.args(launch.arguments);
        command.cwd(launch.folder);
        command.env_clear();
        launch.environment.iter().for_each(|(name, value)| command.env(name, value));
        Self {
            child: terminal.slave.spawn_command(command).unwrap(),
            output: BufReader::new(terminal.master.try_clone_reader().unwrap()),
            input: terminal.master.take_writer().unwrap(),
            _guard: guard,
        }
    }

    fn line(&mut self) -> String {
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim_end().into()
    }

    fn answer(&mut self, line: &str) {
        writeln!(self.input, "{line}").unwrap();
    }

    fn finish(mut self) -> (bool, String) {
        let mut output = Vec::new();
        self.output.read_to_end(&mut output).unwrap();
        (self.child.wait().unwrap().success(), String::from_utf8_lossy(&output).replace('\r', ""))
    }
}
