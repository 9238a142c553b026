//! Runs a suite's command inside the sandbox, since it may run what the agent wrote.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use belay_os::environment::ShellProgram;
use belay_os::launch::Launch;
use belay_os::terminal::{Event, Exit, Terminal};
use belay_tools::blocking;
use parking_lot::Mutex;
use tokio::sync::watch;

use crate::suite::CHECKS;
use crate::{Result, Workplace, at, copy, invalid};

const KEPT_BYTES: usize = 1500;

pub(crate) struct Commands<'a> {
    pub workplace: &'a dyn Workplace,
    pub project: &'a Path,
    pub suite: &'a Path,
    pub state: &'a Path,
    pub patience: Duration,
}

impl Commands<'_> {
    /// Gives how it ended and the end of its output, unless it exits with `expected`.
    pub async fn failure_of(&self, command: &str, expected: i32) -> Result<Option<String>> {
        // Copied for each command, so that the code which one runs cannot change the next.
        let scratch =
            tempfile::Builder::new().prefix("belay-check-").tempdir().map_err(at(&std::env::temp_dir()))?;
        let folder = dunce::canonicalize(scratch.path()).map_err(at(scratch.path()))?;
        let mut environment = self.workplace.environment();
        for (name, from) in [("CHECKS", self.suite.join(CHECKS)), ("STATE", self.state.to_owned())] {
            let to = folder.join(name.to_lowercase());
            environment.insert(name.into(), to.clone().into());
            blocking(move || if from.is_dir() { copy::copy_all(&from, &to) } else { Ok(()) }).await?;
        }
        environment.extend([("NO_COLOR".into(), "1".into()), ("TERM".into(), "dumb".into())]);
        let (ShellProgram::Bash(program) | ShellProgram::PowerShell(program)) =
            ShellProgram::find(&environment);
        let launch = Launch {
            program,
            arguments: vec!["-c".into(), format!("exec </dev/null\n{command}").into()],
            folder: self.project.to_owned(),
            environment,
            scratch: Some(folder),
        };

        let not_started = |error| invalid(format!("`{command}` could not be started: {error}"));
        let walls = self.workplace.walls();
        let confined = blocking(move || walls.confine(launch)).await.map_err(not_started)?;
        let (output, (ended, mut exit)) = (Arc::new(Mutex::new(Vec::new())), watch::channel(None));
        let (kept, mut walls) = (output.clone(), Some((confined.guard, scratch)));
        let terminal = Terminal::spawn(&confined.launch, (50, 200), move |event| match event {
            Event::Output(bytes) => {
                let mut kept = kept.lock();
                kept.extend_from_slice(bytes);
                let extra = kept.len().saturating_sub(KEPT_BYTES);
                kept.drain(..extra);
            }
            Event::LeftRunning(_) => {}
            Event::Closed(exit) => {
                drop(walls.take());
                ended.send_replace(Some(exit));
            }
        });
        let terminal = terminal.map_err(not_started)?;
        let in_time = tokio::time::timeout(self.patience, exit.wait_for(Option::is_some)).await.is_ok();
        terminal.end();
        let ending = match exit.wait_for(Option::is_some).await.ok().and_then(|exit| *exit) {
            Some(Exit::Code(code)) if in_time && code == expected => return Ok(None),
            Some(exit) if in_time => exit.to_string(),
            _ => format!("no end within {} s", self.patience.as_secs()),
        };
        let output = String::from_utf8_lossy(&output.lock()).trim().to_owned();
        Ok(Some(format!("`{command}`: {ending}\n{output}").trim_end().to_owned()))
    }
}
