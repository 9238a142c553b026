//! A lock that holds against other threads and other processes, and ends with its process.

use std::fs::{self, File};
use std::io;
use std::path::Path;

pub struct Lock(File);

impl Lock {
    /// Makes the file, and its folder if need be.
    pub fn wait(folder: &Path, name: &str) -> io::Result<Self> {
        let open = || File::options().append(true).read(true).create(true).open(folder.join(name));
        let file = open().or_else(|_| fs::create_dir_all(folder).and_then(|()| open()))?;
        file.lock()?;
        Ok(Self(file))
    }
}

impl Drop for Lock {
    /// Closing would not do: a child that is just being started has a copy of the descriptor.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}
