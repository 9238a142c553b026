//! A lock that holds against other threads and other processes, and ends with its process.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

pub struct Lock(File);

impl Lock {
    pub fn wait(folder: &Path, name: &str) -> io::Result<Self> {
        let file = open(folder, name)?;
        file.lock()?;
        Ok(Self(file))
    }

    /// `None` while it is held.
    pub fn attempt(folder: &Path, name: &str) -> io::Result<Option<Self>> {
        let file = open(folder, name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(Self(file))),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }
}

/// Makes the file, and its folder if need be.
fn open(folder: &Path, name: &str) -> io::Result<File> {
    let open = || File::options().append(true).read(true).create(true).open(folder.join(name));
    open().or_else(|_| fs::create_dir_all(folder).and_then(|()| open()))
}

impl Drop for Lock {
    /// Closing would not do: a child that is just being started has a copy of the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
