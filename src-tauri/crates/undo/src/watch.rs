//! The bracket around one call.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use belay_protocol::{Changes, EntryId, Tracking};

use crate::records::{self, Author, Change, RecordId};
use crate::tracker::both_ends;
use crate::{Error, Result, Tracker, doubts};

/// Dropping it records the changes all the same.
#[must_use = "the call is watched only for as long as this lives"]
pub struct Watch {
    tracker: Tracker,
    /// Absent once it is ended.
    record: Option<RecordId>,
    observed: bool,
    doubt: Option<&'static str>,
    /// Files that someone else was changing just before.
    busy: HashSet<PathBuf>,
    must_scan: bool,
    started: SystemTime,
}

impl Tracker {
    /// For a tool that names what it writes, anywhere on disk. Does not wait for the snapshot.
    /// When this returns, the old content is in the store.
    pub fn before_writes(&self, call: EntryId, paths: &[PathBuf]) -> Result<Watch> {
        let root = self.0.root();
        let ends: Vec<_> = paths.iter().map(|path| both_ends(&root.join(path))).collect::<Result<_>>()?;
        let record = self.0.store().begin_writes(root, Author::Write(call), &ends.concat())?;
        Ok(self.watch(record, false))
    }

    /// For a command or any other call that may write anywhere in the project. Waits for the
    /// snapshot, and fails if there is none to be had.
    pub fn before_command(&self, call: EntryId) -> Result<Watch> {
        if let Tracking::TooLarge { reason } | Tracking::Failed { reason } = self.wait_ready(Duration::MAX) {
            return Err(Error::NotTracking(reason));
        }
        let refreshed = self.0.refresh(&|_| Ok(()))?;
        let record = self.0.store().begin(self.0.root(), Author::Command(call), |_, _| Ok(()))?;
        let own = std::mem::take(&mut *self.0.own_writes.lock());
        let others = refreshed.busy.into_iter().filter(|(path, version)| own.get(path) != Some(version));
        let mut watch = self.watch(record, true);
        watch.busy = others.map(|(path, _)| path).collect();
        Ok(watch)
    }

    pub(crate) fn watch(&self, record: RecordId, observed: bool) -> Watch {
        let (tracker, busy) = (self.clone(), HashSet::new());
        Watch {
            tracker,
            record: Some(record),
            observed,
            doubt: None,
            busy,
            must_scan: false,
            started: SystemTime::now(),
        }
    }
}

impl Watch {
    /// Marks all that the command seems to have changed as doubtful.
    pub fn background_job_ran(&mut self) {
        self.doubt = Some("A background job was running at the same time");
    }

    /// Makes `finish` scan the project. For a command that may make a hard link (`ln`, `cp -l`):
    /// no event tells of a write through a new link that lies elsewhere or is removed again.
    pub fn may_make_hard_links(&mut self) {
        self.must_scan = true;
    }

    pub fn finish(mut self) -> Result<Changes> {
        let changes = self.end()?;
        let project = &self.tracker.0;
        Ok(project.store().summarise(project.root(), changes, self.observed))
    }

    pub(crate) fn end(&mut self) -> Result<Vec<Change>> {
        let Some(record) = self.record.take() else { return Ok(Vec::new()) };
        let changes = if self.observed { self.end_command(record) } else { self.end_writes(record) };
        self.tracker.0.store().release(record);
        self.tracker.0.store().trim_if_grown();
        changes
    }

    fn end_writes(&self, record: RecordId) -> Result<Vec<Change>> {
        let changes = self.tracker.0.store().end_writes(record, None)?;
        let written = changes.iter().map(|change| (change.path.clone(), change.after.clone()));
        self.tracker.0.own_writes.lock().extend(written);
        Ok(changes)
    }

    fn end_command(&self, record: RecordId) -> Result<Vec<Change>> {
        let project = &self.tracker.0;
        if self.must_scan {
            project.watcher.lock().iter().for_each(|watcher| watcher.distrust());
        }
        let _refreshed = project.refresh(&|_| Ok(()))?;
        let changes = project.store().write(|sql| {
            records::note_head(sql, record, project.root())?;
            records::end(sql, record, self.doubt)
        })?;
        let doubts = doubts::find(&changes, &self.busy, self.started);
        if !doubts.is_empty() {
            let note = |sql: &_| {
                doubts.iter().try_for_each(|(path, doubt)| records::doubt(sql, record, path, doubt))
            };
            project.store().write(note)?;
        }
        Ok(changes)
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        if let Err(error) = self.end() {
            tracing::warn!(%error, "a call's changes could not be recorded");
        }
    }
}
