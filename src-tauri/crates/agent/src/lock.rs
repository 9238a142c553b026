//! Keeps other processes away from a piece of work.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use belay_protocol::{Error, ErrorCode};

/// A child process that is being started holds a copy of each open file for a moment, and so of its
/// lock, even if its parent has been killed.
const TRIES: u32 = 50;
const PAUSE: Duration = Duration::from_millis(10);

pub struct FileLock(File);

impl FileLock {
    /// `if_taken` is the message for when another holds it.
    pub fn take(path: &Path, if_taken: &str) -> Result<Self, Error> {
        let unusable = |error| {
            Error::new(ErrorCode::Storage, format!("Belay cannot write to its data folder: {error}."))
        };
        let file = File::create(path).map_err(unusable)?;
        for _ in 0..TRIES {
            match file.try_lock() {
                Ok(()) => return Ok(Self(file)),
                Err(TryLockError::WouldBlock) => std::thread::sleep(PAUSE),
                Err(TryLockError::Error(error)) => return Err(unusable(error)),
            }
        }
        Err(Error::new(ErrorCode::Busy, if_taken))
    }
}

impl Drop for FileLock {
    /// Closing is not enough, because of those copies.
    fn drop(&mut self) {
        self.0.unlock().ok();
    }
}
