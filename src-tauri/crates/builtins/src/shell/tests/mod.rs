//! The Bash and Job tools on real terminals.

mod ending;
mod fuzz;
mod jobs;
mod output;
mod state;
mod waiting;

use std::sync::Arc;
use std::time::Duration;

use belay_os::environment::UserEnvironment;
use belay_os::launch::{Confined, Confinement, Launch};
use belay_protocol::{Progress, Waiting};
use belay_tools::{AnyTool, Context, Manner, erase};
use serde_json::{Value, json};

use crate::Shell;
use crate::bash::Bash;
use crate::bench::{Bench, Called};
use crate::job::Job;

const PATIENCE: Duration = Duration::from_secs(60);

struct Rig {
    bench: Bench,
    shell: Arc<Shell>,
    bash: Arc<dyn AnyTool>,
    job: Arc<dyn AnyTool>,
}

impl Rig {
    fn new() -> Self {
        Self::with(|bench| {
            let (path, home) = (std::env::var_os("PATH").unwrap(), bench.root.join("home"));
            let own = [("PATH", path), ("HOME", home.into()), ("A_KEY", "dummy".into())];
            UserEnvironment::fixed(own.map(|(name, value)| (name.into(), value)).into())
        })
    }

    fn with(user: impl FnOnce(&Bench) -> UserEnvironment) -> Self {
        let bench = Bench::new();
        let shell =
            Shell::new(bench.project.clone(), bench.project.clone(), user(&bench), vec!["A_KEY".into()]);
        Self { bench, bash: erase(Bash(shell.clone())), job: erase(Job(shell.clone())), shell }
    }

    fn context(&self) -> Context {
        self.bench.context(&*self.bash)
    }

    fn attended(&self) -> Context {
        let mut context = self.context();
        context.offer.attended = true;
        context
    }

    fn simple(&self) -> Context {
        let mut context = self.context();
        context.offer.tools = ["Bash".to_owned()].into();
        context
    }

    async fn run(&self, command: &str) -> Called {
        self.run_in(self.context(), command).await
    }

    async fn run_in(&self, context: Context, command: &str) -> Called {
        self.bench.call_in(context, &*self.bash, json!({ "command": command })).await
    }

    async fn call(&self, input: Value) -> Called {
        self.bench.call(&*self.bash, input).await
    }

    async fn start(&self, command: &str) -> Called {
        self.call(json!({ "command": command, "run_in_background": true })).await
    }

    async fn job(&self, input: Value) -> Called {
        self.bench.call(&*self.job, input).await
    }

    async fn until_card(&self, wanted: impl FnMut(&Progress) -> bool) -> Progress {
        let mut card = self.bench.card.progress.subscribe();
        tokio::time::timeout(PATIENCE, card.wait_for(wanted)).await.unwrap().unwrap().clone()
    }

    async fn until_jobs(&self, mut wanted: impl FnMut(&[belay_protocol::Job]) -> bool) {
        let mut jobs = self.shell.watch_jobs();
        tokio::time::timeout(PATIENCE, jobs.wait_for(|jobs| wanted(jobs))).await.unwrap().unwrap();
    }
}

async fn eventually(mut holds: impl FnMut() -> bool) {
    let check = async {
        while !holds() {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    tokio::time::timeout(PATIENCE, check).await.unwrap();
}

#[track_caller]
fn check(called: &Called, failed: bool, parts: &[&str]) {
    assert!(called.failed == failed && parts.iter().all(|part| called.text.contains(part)), "{called:#?}");
}
