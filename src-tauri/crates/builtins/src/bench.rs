//! Calls a tool on a scratch project, past the gate but through the schema and the budget.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use belay_output::{Caps, Secrets, Spills};
use belay_permissions::{Places, Policy};
use belay_protocol::message::Image;
use belay_protocol::{Detail, EntryId, Progress, SavedOutput};
use belay_tools::{
    AnyTool, Body, Budgeted, Budgets, Context, Manner, Notes, Offer, Output, Reporter, SeenFiles,
};
use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::watch;

pub struct Bench {
    /// Holds the project, a home and Belay's data.
    pub root: PathBuf,
    pub project: PathBuf,
    pub notes: Notes,
    pub card: Arc<Card>,
    seen: Arc<SeenFiles>,
    calls: AtomicU32,
    _folder: TempDir,
}

/// What running calls have reported.
#[derive(Default)]
pub struct Card {
    pub progress: watch::Sender<Progress>,
    pub terminal: watch::Sender<String>,
}

#[derive(Debug)]
pub struct Called {
    pub text: String,
    pub failed: bool,
    pub summary: String,
    pub detail: Detail,
    pub images: Vec<Image>,
    pub saved: Option<SavedOutput>,
}

impl Bench {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("it's 项目 (v2) ").tempdir().unwrap();
        let root = dunce::canonicalize(folder.path()).unwrap();
        for name in ["project", "home", "data"] {
            std::fs::create_dir(root.join(name)).unwrap();
        }
        let project = root.join("project");
        let (notes, card, seen, calls) = Default::default();
        Self { root, project, notes, card, seen, calls, _folder: folder }
    }

    pub fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        let path = self.project.join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
        self
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.project.join(name)).unwrap()
    }

    /// A headless call with the default budgets, under the project's rules as they are now.
    pub fn context(&self, tool: &dyn AnyTool) -> Context {
        let (home, data) = (self.root.join("home"), self.root.join("data"));
        let places = Places {
            project: self.project.clone(),
            home: Some(home.clone()),
            user_settings: data.join("settings.json"),
            private: vec![data.clone()],
            outputs: data.join("outputs"),
        };
        let tools = ["Bash", "Edit", "Glob", "Grep", "Job", "Read", "Write"].map(String::from).into();
        Context {
            call: EntryId { conversation: 1, message: self.calls.fetch_add(1, Ordering::Relaxed), block: 0 },
            project: self.project.as_path().into(),
            home: Some(home.into()),
            offer: Offer {
                policy: Arc::new(Policy::load(&places, true)),
                tools,
                deferred: Arc::new([]),
                images: true,
                attended: false,
                subagent: false,
            },
            cancel: Default::default(),
            limit: Budgets::default().for_result(Some(tool), 1_000_000),
            manner: Manner::Alone,
            confinement: None,
            seen: self.seen.clone(),
            notes: self.notes.clone(),
            reporter: self.card.clone(),
            liaison: Arc::new(belay_tools::Nobody),
            journal: data.join("journal").into(),
            spills: Arc::new(Spills::new(places.outputs, Caps::default())),
            secrets: Arc::new(Secrets::new([])),
        }
    }

    pub async fn call(&self, tool: &dyn AnyTool, input: Value) -> Called {
        self.call_in(self.context(tool), tool, input).await
    }

    pub async fn call_in(&self, context: Context, tool: &dyn AnyTool, input: Value) -> Called {
        let output = async { tool.bind(&input)?.call(context.clone()).await }.await;
        let output = output
            .unwrap_or_else(|error| Output { failed: true, ..Output::new(Body::Text(error.0), "error") });
        let Output { body, images, summary, detail, failed, seen, .. } = output;
        seen.into_iter().for_each(|seen| self.seen.record(seen));
        let budgeted = Budgeted::new(body, &context);
        Called { text: budgeted.text(), failed, summary, detail, images, saved: budgeted.saved }
    }
}

impl Reporter for Card {
    fn progress(&self, progress: Progress) {
        self.progress.send_replace(progress);
    }

    fn terminal_data(&self, data: String) {
        self.terminal.send_modify(|all| all.push_str(&data));
    }
}
