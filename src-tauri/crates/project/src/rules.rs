//! Keeps a project's policy in step with its settings files.

use std::path::PathBuf;
use std::sync::Arc;

use belay_os::paths::read_small;
use belay_permissions::{Places, Policy};
use belay_sandbox::Hides;
use notify::{EventKind, RecommendedWatcher, RecursiveMode, Watcher};

const MOST_SETTINGS_BYTES: u64 = 4 << 20;

pub(crate) struct Rules {
    pub trusted: bool,
    pub policy: Arc<Policy>,
    /// The sandbox knows by its address whether the rules are still the same.
    pub hides: Hides,
    /// The files as they were just before the policy was read from them.
    contents: Vec<Option<Vec<u8>>>,
}

impl Rules {
    pub fn load(places: &Places, trusted: bool) -> Self {
        let mut policy = Policy::load(places, trusted);
        let contents = contents_of(policy.files());
        if contents.iter().any(Option::is_some) {
            // Read once more: a save between the two reads must not go unnoticed.
            policy = Policy::load(places, trusted);
        }
        let policy = Arc::new(policy);
        let for_sandbox = policy.clone();
        Self { trusted, policy, hides: Arc::new(move |path| for_sandbox.hides(path)), contents }
    }

    /// Checked before each verdict, so that a new deny rule never waits for a watcher's event.
    pub fn are_stale(&self) -> bool {
        contents_of(self.policy.files()) != self.contents
    }
}

fn contents_of(files: &[PathBuf]) -> Vec<Option<Vec<u8>>> {
    let content =
        |file: &PathBuf| file.exists().then(|| read_small(file, MOST_SETTINGS_BYTES).unwrap_or_default());
    files.iter().map(content).collect()
}

/// Calls back when one of `files`, or the folder that would hold it, changes. A folder that appears
/// later needs a new watcher.
pub(crate) fn watch(
    files: Vec<PathBuf>,
    on_change: impl Fn() + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    let nearest_folder =
        |file: &PathBuf| file.ancestors().skip(1).take(2).find(|folder| folder.is_dir()).map(PathBuf::from);
    let folders: Vec<_> = files.iter().filter_map(nearest_folder).collect();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
        let concerns_us = |event: notify::Event| {
            !matches!(event.kind, EventKind::Access(_))
                && event.paths.iter().any(|path| files.iter().any(|file| file.starts_with(path)))
        };
        if event.map_or(true, concerns_us) {
            on_change();
        }
    })?;
    for folder in folders {
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
    }
    Ok(watcher)
}
