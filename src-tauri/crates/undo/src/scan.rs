//! Brings a project's index up to date, and writes each difference into the commands that are
//! running there. Paths here are relative.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_os::lock::Lock;

use crate::blobs::Blob;
use crate::coverage::{self, Coverage};
use crate::database::locks;
use crate::disk::{self, Kind, Stat};
use crate::history::Store;
use crate::index::{self, Entry, ProjectId};
use crate::records::{self, RecordId};
use crate::version::{Version, Why};
use crate::watcher::Watcher;
use crate::{Result, git};

/// A transaction this small keeps no Edit waiting.
const BATCH_FILES: usize = 500;
const BATCH_BYTES: u64 = 500_000;
/// A file that changed this recently is taken to be in someone's hands still.
const BUSY_FOR: Duration = Duration::from_secs(3);

pub struct Refresh<'a> {
    pub store: &'a Store,
    pub root: &'a Path,
    pub watcher: &'a mut Watcher,
    /// Copy however much there is.
    pub forced: bool,
    /// Told how many files have been looked at. An error stops the scan.
    pub progress: &'a dyn Fn(u32) -> Result<()>,
}

pub struct Refreshed {
    /// While this is held, the index stays as it is.
    pub _lock: Lock,
    /// Files that events have shown to change in the last few seconds, by absolute path.
    pub busy: Vec<(PathBuf, Version)>,
}

impl Refresh<'_> {
    pub fn run(self) -> Result<Refreshed> {
        let Self { store, root, watcher, forced, progress } = self;
        store.slot()?;
        let lock = Lock::wait(&locks(&store.folder), &index::lock_name(root))?;
        let mut coverage = Coverage::new(store, root);
        let (project, indexed) = match store.read(|sql| index::find_project(sql, root))? {
            Some(found) => found,
            None => (store.write(|sql| index::add_project(sql, root))?, false),
        };
        if !indexed && !forced {
            coverage.check_size()?;
        }
        let abandoned = store.abandoned()?;
        let running = store.read(|sql| records::running_commands(sql, project))?;
        let seen = watcher.take(root);
        let mut scan = Scan {
            store,
            root,
            project,
            coverage,
            watcher,
            progress,
            running,
            touched: &seen.paths,
            allowance: if forced { u64::MAX } else { store.limits.project_bytes },
            batch: Vec::new(),
            batch_bytes: 0,
            files: 0,
            found_new_link: false,
            busy: Vec::new(),
        };
        scan.run(indexed && seen.complete).inspect_err(|_| scan.watcher.distrust())?;
        for record in abandoned.iter().filter(|record| scan.running.contains(&record.id)) {
            store.write(|sql| records::end(sql, record.id, Some(records::INTERRUPTED)))?;
        }
        Ok(Refreshed { _lock: lock, busy: scan.busy })
    }
}

/// Whether a difference from the index is a change on disk, or only a change in what is covered.
#[derive(Clone, Copy, PartialEq)]
enum News {
    Change,
    Coverage,
}

struct Update {
    path: PathBuf,
    entry: Entry,
    blob: Option<Blob>,
    /// Absent if running commands are not to hear of it.
    before: Option<Version>,
}

struct Scan<'a> {
    store: &'a Store,
    root: &'a Path,
    project: ProjectId,
    coverage: Coverage<'a>,
    watcher: &'a mut Watcher,
    progress: &'a dyn Fn(u32) -> Result<()>,
    running: Vec<RecordId>,
    /// Named by events, and so read whatever their stamps say.
    touched: &'a BTreeSet<PathBuf>,
    /// How many more bytes may be copied.
    allowance: u64,
    batch: Vec<Update>,
    batch_bytes: u64,
    files: u32,
    found_new_link: bool,
    busy: Vec<(PathBuf, Version)>,
}

impl Scan<'_> {
    fn run(&mut self, events_suffice: bool) -> Result<()> {
        let suspects = self.touched.iter().map(|path| match path.parent() {
            Some(folder) if coverage::is_rule(path) => folder,
            _ => path,
        });
        let suspects: BTreeSet<&Path> = suspects.collect();
        if events_suffice && !suspects.contains(Path::new("")) {
            self.look_at(suspects)?;
            let linked = self.store.read(|sql| index::hard_linked(sql, self.project))?;
            self.look_at(linked.iter().map(PathBuf::as_path).collect())?;
            // Only a scan finds the file's other name, for which no event comes.
            if !self.found_new_link {
                return Ok(());
            }
        }
        self.watcher.watch(self.root);
        let entries = match disk::list(self.root) {
            Err(error) if disk::is_missing(&error) => Vec::new(),
            entries => entries?,
        };
        self.compare_children(Path::new(""), entries, News::Change)?;
        self.flush()?;
        self.store.write(|sql| index::mark_whole(sql, self.project))
    }

    /// Looks at each path and all that is in it.
    fn look_at(&mut self, paths: BTreeSet<&Path>) -> Result<()> {
        let mut done: Option<&Path> = None;
        for path in paths {
            if done.is_some_and(|done| path.starts_with(done)) {
                continue;
            }
            if let Some(folder) = path.parent().filter(|folder| !folder.as_os_str().is_empty()) {
                let known = self.known(folder)?;
                if let Some(why) = known.version.why_unkept().filter(|why| why.is_folder()) {
                    if let Ok(Some(stat)) = disk::stat(&self.root.join(folder)) {
                        self.leave_out(folder, &stat, known, why, News::Change)?;
                    }
                    done = Some(folder);
                    continue;
                } else if !known.version.is_folder() {
                    continue;
                }
            }
            // What cannot be looked at stays as it was last seen.
            if let Ok(stat) = disk::stat(&self.root.join(path)) {
                self.compare(path, stat, self.known(path)?, News::Change)?;
            }
            done = Some(path);
        }
        self.flush()
    }

    fn known(&self, path: &Path) -> Result<Entry> {
        Ok(self.store.read(|sql| index::get(sql, self.project, path))?.unwrap_or(Version::Absent.into()))
    }

    fn compare(&mut self, path: &Path, stat: Option<Stat>, known: Entry, news: News) -> Result<()> {
        if let Some(stat) = stat.filter(|stat| stat.kind == Kind::Folder) {
            return self.compare_folder(path, &stat, known, news);
        }
        if known.version.is_folder() {
            self.compare_children(path, Vec::new(), news)?;
        }
        match stat {
            Some(stat) => self.compare_file(path, &stat, known, news),
            None => self.update(path, known, Version::Absent.into(), None, news),
        }
    }

    fn compare_children(
        &mut self,
        folder: &Path,
        entries: Vec<(std::ffi::OsString, Stat)>,
        news: News,
    ) -> Result<()> {
        let mut known = self.store.read(|sql| index::children(sql, self.project, folder))?;
        for (name, stat) in entries {
            let known = known.remove(&name).unwrap_or(Version::Absent.into());
            self.compare(&folder.join(name), Some(stat), known, news)?;
        }
        known.into_iter().try_for_each(|(name, known)| self.compare(&folder.join(name), None, known, news))
    }

    fn compare_folder(&mut self, path: &Path, stat: &Stat, known: Entry, news: News) -> Result<()> {
        let full = self.root.join(path);
        let why = self.coverage.why_not(&full, stat);
        if why != Some(Why::OwnData) {
            self.watcher.watch(&full);
        }
        let was_covered = known.version.is_folder();
        if let Some(why) = why.filter(|_| !was_covered) {
            return self.leave_out(path, stat, known, why, news);
        }
        let folder = Entry::from(Version::Folder { mode: stat.mode });
        let entries = match disk::list(&full) {
            Ok(entries) => entries,
            Err(error) if disk::is_missing(&error) => return self.compare(path, None, known, news),
            Err(_) if was_covered => return self.update(path, known, folder, None, news),
            Err(_) => return self.leave_out(path, stat, known, Why::UnreadableFolder, news),
        };
        if known.version.is_unkept_folder() {
            // The folder comes last, so that after a crash its files are still not taken for new.
            self.compare_children(path, entries, News::Coverage)?;
            return self.update(path, known, folder, None, News::Coverage);
        }
        self.update(path, known, folder.clone(), None, news)?;
        self.compare_children(path, entries, news)?;
        // It is let go only now, since the command that made it ignored may have changed it too.
        if let Some(why) = why {
            self.leave_out(path, stat, folder, why, News::Coverage)?;
            self.flush()?;
            self.compare_children(path, Vec::new(), News::Coverage)?;
        }
        Ok(())
    }

    fn leave_out(&mut self, path: &Path, stat: &Stat, known: Entry, why: Why, news: News) -> Result<()> {
        let stamp = match why {
            Why::OwnData => 0,
            Why::Repository => git::activity_stamp(&self.root.join(path)),
            _ => stat.stamp,
        };
        self.update(path, known, Version::Unkept { why, stamp }.into(), None, news)
    }

    fn compare_file(&mut self, path: &Path, stat: &Stat, known: Entry, mut news: News) -> Result<()> {
        self.files += 1;
        if self.files.is_multiple_of(1_000) {
            (self.progress)(self.files)?;
        }
        let touched = self.touched.contains(path);
        if known.stamp == Some(stat.stamp) && !touched {
            return Ok(());
        }
        self.found_new_link |= stat.hard_linked && !known.hard_linked;
        let full = self.root.join(path);
        let why = match known.version {
            // A new ignore rule does not make a change of a file that is as it was.
            Version::File { size, .. } if size == stat.size => None,
            _ if stat.size > self.allowance => {
                self.coverage.why_not(&full, stat).or(Some(Why::TooMuchAtOnce))
            }
            _ => self.coverage.why_not(&full, stat),
        };
        let (version, blob) = match why {
            Some(why) => (Version::Unkept { why, stamp: stat.stamp }, None),
            None => self.store.capture(&full, stat, true)?,
        };
        if matches!(known.version, Version::Unkept { stamp, .. } if stamp == stat.stamp) {
            news = News::Coverage;
        }
        let is_new = version != known.version;
        if is_new && blob.is_some() {
            self.allowance = self.allowance.saturating_sub(stat.size);
        }
        if is_new && touched && stat.age() < BUSY_FOR {
            self.busy.push((full, version.clone()));
        }
        let stamp = (stat.is_settled() && version.why_unkept().is_none()).then_some(stat.stamp);
        let entry = Entry { version, stamp, hard_linked: stat.hard_linked };
        self.update(path, known, entry, blob.filter(|_| is_new), news)
    }

    fn update(
        &mut self,
        path: &Path,
        known: Entry,
        entry: Entry,
        blob: Option<Blob>,
        news: News,
    ) -> Result<()> {
        if entry == known {
            return Ok(());
        }
        let before = (news == News::Change && entry.version != known.version).then_some(known.version);
        self.batch_bytes += blob.as_ref().map_or(0, |blob| blob.bytes);
        self.batch.push(Update { path: path.into(), entry, blob, before });
        if self.batch.len() >= BATCH_FILES || self.batch_bytes >= BATCH_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        if self.batch.is_empty() {
            return Ok(());
        }
        self.batch_bytes = 0;
        self.store.write(|sql| {
            for Update { path, entry, blob, before } in self.batch.drain(..) {
                self.store.keep(sql, blob)?;
                index::put(sql, self.project, &path, &entry)?;
                let Some(before) = before else { continue };
                for record in &self.running {
                    records::note(sql, *record, &self.root.join(&path), &before, &entry.version)?;
                }
            }
            Ok(())
        })
    }
}

impl Store {
    /// Ends the records that a dead process left open, with whatever has changed since they began.
    pub fn recover(&self) -> Result<()> {
        let mut roots = BTreeSet::new();
        for record in self.abandoned()? {
            if record.observed {
                roots.insert(record.root);
            } else {
                self.end_writes(record.id, Some(records::INTERRUPTED))?;
            }
        }
        for root in &roots {
            let watcher = &mut Watcher::default();
            // One project that cannot be read must not stand in the way of the others.
            if let Err(error) =
                (Refresh { store: self, root, watcher, forced: false, progress: &|_| Ok(()) }).run()
            {
                tracing::warn!(%error, root = %root.display(), "an interrupted command could not be recorded");
            }
        }
        Ok(())
    }
}
