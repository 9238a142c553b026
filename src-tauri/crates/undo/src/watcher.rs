//! Says which paths may have changed, and whether that list is known to be complete.
//!
//! On Linux each folder has a watch, and all watches share one ordered queue. The kernel queues an
//! event before the write returns. So once the event for a file of our own has arrived, the events
//! of all earlier writes have too. Other systems promise no such order, and their events only add
//! to a scan.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::{Condvar, Mutex};

use crate::disk;

const ORDERED: bool = cfg!(target_os = "linux");
/// Bounds the memory that a storm of changes takes. A scan is as quick by then.
const MOST_PATHS: usize = 20_000;
const BARRIER_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
pub struct Seen {
    /// Relative to the project. Empty for the project itself.
    pub paths: BTreeSet<PathBuf>,
    /// Nothing else has changed.
    pub complete: bool,
}

#[derive(Default)]
pub struct Inbox {
    pub seen: Mutex<Seen>,
    /// The barrier whose event is still to come.
    awaited: Mutex<Option<PathBuf>>,
    arrived: Condvar,
}

/// The default watches nothing, and so always asks for a scan.
#[derive(Default)]
pub struct Watcher {
    source: Option<RecommendedWatcher>,
    pub inbox: Arc<Inbox>,
    barrier: PathBuf,
    barriers_made: u64,
    root_identity: Option<i64>,
}

impl Watcher {
    /// `barriers` is a folder of the store's.
    pub fn new(root: &Path, barriers: PathBuf) -> Self {
        let inbox = Arc::<Inbox>::default();
        let handler = {
            let (inbox, root, barriers) = (inbox.clone(), root.to_owned(), barriers.clone());
            move |event| inbox.receive(event, &root, &barriers)
        };
        // A write through a memory map shows only as the closing of the file.
        let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
        let config = Config::default().with_event_kinds(kinds).with_follow_symlinks(false);
        let source = RecommendedWatcher::new(handler, config).and_then(|mut source| {
            match ORDERED {
                true => source.watch(&barriers, RecursiveMode::NonRecursive)?,
                false => source.watch(root, RecursiveMode::Recursive)?,
            }
            Ok(source)
        });
        let barrier = barriers.join(format!("{}-{}", std::process::id(), disk::now().as_nanos()));
        let mut watcher = Self { inbox, barrier, ..Self::default() };
        match source {
            Ok(source) => watcher.source = Some(source),
            Err(error) => watcher.give_up(&error),
        }
        watcher
    }

    /// Call this before listing the folder, so that what the listing misses raises an event.
    pub fn watch(&mut self, folder: &Path) {
        let Some(source) = self.source.as_mut().filter(|_| ORDERED) else { return };
        let Err(error) = source.watch(folder, RecursiveMode::NonRecursive) else { return };
        match &error.kind {
            // The watch on its parent tells when the folder comes back or is opened up.
            notify::ErrorKind::PathNotFound => {}
            notify::ErrorKind::Io(io) if disk::is_missing(io) || fs::read_dir(folder).is_err() => {}
            _ => self.give_up(&error),
        }
    }

    /// Frees the watches too, which the person's other programs are then short of.
    pub fn give_up(&mut self, error: &notify::Error) {
        tracing::warn!(%error, "cannot watch the project; scanning it around each command instead");
        self.source = None;
    }

    /// The caller must look at every path, and scan if that is not all. If it fails, call `distrust`.
    pub fn take(&mut self, root: &Path) -> Seen {
        // No event tells that a folder above the project has moved.
        let identity = disk::stat(root).ok().flatten().map(|stat| stat.identity);
        let same_root =
            std::mem::replace(&mut self.root_identity, identity) == identity && identity.is_some();
        let unbroken = ORDERED && same_root && self.source.is_some() && self.inbox.seen.lock().complete;
        let proven = unbroken && self.pass_barrier();
        let seen =
            std::mem::replace(&mut *self.inbox.seen.lock(), Seen { paths: BTreeSet::new(), complete: true });
        Seen { complete: seen.complete && proven, ..seen }
    }

    pub fn distrust(&self) {
        self.inbox.seen.lock().complete = false;
    }

    fn pass_barrier(&mut self) -> bool {
        self.barriers_made += 1;
        let barrier = self.barrier.with_extension(self.barriers_made.to_string());
        *self.inbox.awaited.lock() = Some(barrier.clone());
        if File::create(&barrier).and_then(|_| fs::remove_file(&barrier)).is_err() {
            return false;
        }
        let mut awaited = self.inbox.awaited.lock();
        self.inbox.arrived.wait_while_for(&mut awaited, |awaited| awaited.is_some(), BARRIER_TIMEOUT);
        awaited.take().is_none()
    }
}

impl Inbox {
    fn receive(&self, event: notify::Result<Event>, root: &Path, barriers: &Path) {
        let Some(event) = event.ok().filter(|event| !event.need_rescan()) else {
            // The barrier's own event may be among the lost.
            self.seen.lock().complete = false;
            return self.stop_waiting(|_| true);
        };
        for path in &event.paths {
            if path.starts_with(barriers) {
                self.stop_waiting(|awaited| awaited == path);
            } else if let Ok(path) = path.strip_prefix(root) {
                let mut seen = self.seen.lock();
                if seen.paths.len() < MOST_PATHS {
                    seen.paths.insert(path.to_owned());
                } else {
                    seen.complete = false;
                }
            }
        }
    }

    fn stop_waiting(&self, is_over: impl FnOnce(&mut PathBuf) -> bool) {
        if self.awaited.lock().take_if(is_over).is_some() {
            self.arrived.notify_all();
        }
    }
}
