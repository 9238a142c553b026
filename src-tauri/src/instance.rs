//! One window for each data folder. A lock and a note in that folder need no bus and no socket.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use notify::{RecursiveMode, Watcher};

pub struct Instance {
    /// Holds all that is the window's own.
    pub home: PathBuf,
    lock: Option<File>,
}

impl Instance {
    pub fn find() -> Option<Self> {
        let home = belay_service::own_folder(&belay_service::own_environment(), "window").ok()?;
        std::fs::create_dir_all(home.join("launches")).ok()?;
        Some(Self { home, lock: None })
    }

    /// Says no only if another window is open. Where files cannot be locked, each launch gets its own.
    pub fn claim(&mut self) -> bool {
        self.lock = File::create(self.home.join("lock")).ok();
        let taken = matches!(self.lock.as_ref().map(File::try_lock), Some(Err(TryLockError::WouldBlock)));
        if !taken {
            self.take_note();
        }
        !taken
    }

    /// Leaves a note for the open window. With no folder, that only comes to the front.
    pub fn hand_over(&self, folder: Option<&Path>) -> io::Result<()> {
        let folder = folder.map(std::path::absolute).transpose()?.unwrap_or_default();
        let draft = self.home.join(format!("launch-{}", std::process::id()));
        std::fs::write(&draft, folder.to_string_lossy().as_bytes())?;
        std::fs::rename(draft, self.note())
    }

    pub fn take_note(&self) -> Option<String> {
        let folder = std::fs::read_to_string(self.note()).ok()?;
        std::fs::remove_file(self.note()).ok()?;
        Some(folder)
    }

    /// Calls `noted` when a note may have come, for as long as the result is kept.
    pub fn watch(&self, noted: impl Fn() + Send + 'static) -> notify::Result<notify::RecommendedWatcher> {
        let mut watcher = notify::recommended_watcher(move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| event.kind.is_create() || event.kind.is_modify()) {
                noted();
            }
        })?;
        watcher.watch(&self.home.join("launches"), RecursiveMode::NonRecursive)?;
        Ok(watcher)
    }

    fn note(&self) -> PathBuf {
        self.home.join("launches/folder")
    }
}
