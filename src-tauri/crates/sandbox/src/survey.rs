//! Knows which files of a tree need a wall, and reads again only the folders that changed.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::ErrorKind;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use belay_permissions::PROTECTED_NAMES;

use crate::Hides;
use watcher::Watcher;

/// A folder changed this recently could change again and keep its time.
const CLOCK_GRAIN: Duration = Duration::from_secs(2);

/// Where package managers unpack what anyone can download.
const PACKAGE_FOLDERS: [&str; 2] = ["node_modules", "site-packages"];

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Find {
    HiddenFile,
    HiddenLink,
    HiddenFolder,
    /// A folder that cannot be listed may hold anything.
    Unlisted,
    Protected,
}

pub struct Survey {
    root: PathBuf,
    root_inode: u64,
    /// How many levels of folders below the root are read.
    depth: usize,
    hides: Hides,
    watcher: Watcher,
    /// Every folder read, with its watch.
    folders: BTreeMap<PathBuf, Option<i32>>,
    /// Folders without a watch are checked by their time, or read every time if it cannot be trusted.
    unwatched: HashMap<PathBuf, Option<SystemTime>>,
    finds: HashMap<PathBuf, Vec<(PathBuf, Find)>>,
}

impl Survey {
    pub fn new(root: &Path, depth: usize, hides: &Hides) -> Self {
        let mut survey = Self {
            root: root.into(),
            root_inode: inode(root),
            depth,
            hides: hides.clone(),
            watcher: Watcher::new(),
            folders: BTreeMap::new(),
            unwatched: HashMap::new(),
            finds: HashMap::new(),
        };
        survey.read(root.into());
        survey
    }

    pub fn finds(&self) -> impl Iterator<Item = &(PathBuf, Find)> {
        self.finds.values().flatten()
    }

    pub fn refresh(&mut self, hides: &Hides) {
        let still_applies = Arc::ptr_eq(hides, &self.hides) && inode(&self.root) == self.root_inode;
        let Some(events) = self.watcher.drain().filter(|_| still_applies) else {
            *self = Self::new(&self.root, self.depth, hides);
            return;
        };
        let mut changed = events.changed;
        let is_stale =
            |folder: &Path, time: Option<SystemTime>| time.is_none() || time != settled_time(folder);
        changed.extend(self.unwatched.iter().filter(|(f, time)| is_stale(f, **time)).map(|(f, _)| f.clone()));
        for folder in events.replaced {
            self.forget(&folder);
        }
        for folder in changed {
            if self.folders.contains_key(&folder) {
                self.read(folder);
            }
        }
    }

    fn forget(&mut self, top: &Path) {
        let below = self.folders.range(top.to_path_buf()..).take_while(|(folder, _)| folder.starts_with(top));
        for folder in below.map(|(folder, _)| folder.clone()).collect::<Vec<_>>() {
            if let Some(Some(watch)) = self.folders.remove(&folder) {
                self.watcher.remove(watch);
            }
            self.unwatched.remove(&folder);
            self.finds.remove(&folder);
        }
    }

    /// Reads a folder, and those below it that are new.
    fn read(&mut self, top: PathBuf) {
        let mut waiting = vec![top];
        while let Some(folder) = waiting.pop() {
            // The watch comes before the listing, so that no change falls between them.
            let watch = self.folders.get(&folder).copied().flatten().or_else(|| self.watcher.add(&folder));
            self.folders.insert(folder.clone(), watch);
            match watch {
                Some(_) => self.unwatched.remove(&folder),
                None => self.unwatched.insert(folder.clone(), settled_time(&folder)),
            };
            let finds = match self.list(&folder, &mut waiting) {
                Ok(finds) => finds,
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                    self.forget(&folder);
                    continue;
                }
                Err(_) => {
                    self.unwatched.insert(folder.clone(), None);
                    vec![(folder.clone(), Find::Unlisted)]
                }
            };
            if finds.is_empty() {
                self.finds.remove(&folder);
            } else {
                self.finds.insert(folder, finds);
            }
        }
    }

    fn list(&self, folder: &Path, waiting: &mut Vec<PathBuf>) -> std::io::Result<Vec<(PathBuf, Find)>> {
        let goes_deeper = folder.components().count() - self.root.components().count() < self.depth;
        let in_package = folder.iter().any(|part| PACKAGE_FOLDERS.iter().any(|name| part == *name));
        let mut finds = Vec::new();
        for entry in fs::read_dir(folder)? {
            let entry = entry?;
            let (path, kind, name) = (entry.path(), entry.file_type()?, entry.file_name());
            // Packages ship their authors' editor settings, which nothing reads.
            if !in_package && PROTECTED_NAMES.iter().any(|protected| name.eq_ignore_ascii_case(protected)) {
                finds.push((path.clone(), Find::Protected));
            }
            if !kind.is_dir() && (self.hides)(&path) && !(kind.is_symlink() && path.is_dir()) {
                if in_package && is_certificate_bundle(&path) {
                    continue;
                }
                finds.push((path, if kind.is_symlink() { Find::HiddenLink } else { Find::HiddenFile }));
            } else if kind.is_file() || self.folders.contains_key(&path) {
                continue;
            // If a name that no rule would spell out is hidden, the whole folder is.
            } else if (self.hides)(&path.join("\u{1}")) {
                finds.push((path, if kind.is_symlink() { Find::HiddenLink } else { Find::HiddenFolder }));
            } else if kind.is_dir() && goes_deeper && name != ".git" {
                waiting.push(path);
            }
        }
        Ok(finds)
    }
}

/// Python's HTTP clients fail to load without their `cacert.pem`.
fn is_certificate_bundle(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "pem")
        && crate::git::read(path)
            .is_some_and(|text| text.contains("BEGIN CERTIFICATE") && !text.contains("PRIVATE KEY"))
}

fn inode(path: &Path) -> u64 {
    fs::metadata(path).map_or(0, |metadata| metadata.ino())
}

fn settled_time(folder: &Path) -> Option<SystemTime> {
    // Unlike the modification time, a command cannot set this one back.
    let seconds = fs::symlink_metadata(folder).ok()?.ctime();
    let time = SystemTime::UNIX_EPOCH + Duration::from_secs(seconds.try_into().ok()?);
    (time.elapsed().ok()? > CLOCK_GRAIN).then_some(time)
}

#[derive(Default)]
struct Events {
    /// Folders that gained or lost an entry.
    changed: std::collections::BTreeSet<PathBuf>,
    /// Folders that came, went or moved.
    replaced: Vec<PathBuf>,
}

/// The kernel's queue is read directly: a watcher on another thread may lag behind the last command.
#[cfg(target_os = "linux")]
mod watcher {
    use std::ffi::OsStr;
    use std::mem::MaybeUninit;
    use std::os::fd::OwnedFd;
    use std::os::unix::ffi::OsStrExt;

    use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};

    use super::{Events, HashMap, Path, PathBuf};

    pub struct Watcher {
        queue: Option<OwnedFd>,
        folders: HashMap<i32, PathBuf>,
    }

    impl Watcher {
        pub fn new() -> Self {
            let queue = inotify::init(CreateFlags::CLOEXEC | CreateFlags::NONBLOCK).ok();
            Self { queue, folders: HashMap::new() }
        }

        pub fn add(&mut self, folder: &Path) -> Option<i32> {
            let flags = WatchFlags::CREATE | WatchFlags::DELETE | WatchFlags::MOVE | WatchFlags::MASK_CREATE;
            let watch = inotify::add_watch(self.queue.as_ref()?, folder, flags).ok()?;
            self.folders.insert(watch, folder.into());
            Some(watch)
        }

        pub fn remove(&mut self, watch: i32) {
            self.folders.remove(&watch);
            if let Some(queue) = &self.queue {
                // A deleted folder's watch is gone already.
                let _ = inotify::remove_watch(queue, watch);
            }
        }

        /// `None` when events were lost.
        pub fn drain(&mut self) -> Option<Events> {
            let mut events = Events::default();
            let Some(queue) = &self.queue else { return Some(events) };
            let mut buffer = [MaybeUninit::uninit(); 8192];
            let mut reader = inotify::Reader::new(queue, &mut buffer);
            loop {
                let event = match reader.next() {
                    Err(rustix::io::Errno::AGAIN) => return Some(events),
                    other => other.ok()?,
                };
                if event.events().intersects(ReadFlags::QUEUE_OVERFLOW | ReadFlags::UNMOUNT) {
                    return None;
                }
                let (Some(folder), Some(name)) = (self.folders.get(&event.wd()), event.file_name()) else {
                    continue;
                };
                events.changed.insert(folder.clone());
                if event.events().contains(ReadFlags::ISDIR) {
                    events.replaced.push(folder.join(OsStr::from_bytes(name.to_bytes())));
                }
            }
        }
    }
}

/// FSEvents reports late, so every folder is checked by its time.
#[cfg(not(target_os = "linux"))]
mod watcher {
    use super::{Events, Path};

    pub struct Watcher;

    impl Watcher {
        pub fn new() -> Self {
            Self
        }

        pub fn add(&mut self, _: &Path) -> Option<i32> {
            None
        }

        pub fn remove(&mut self, _: i32) {}

        pub fn drain(&mut self) -> Option<Events> {
            Some(Events::default())
        }
    }
}
