//! Remembers what was read from a folder or a file, for exactly as long as that stays unchanged.
//!
//! Every use compares the inode and its change time, which no program can set. Nothing is remembered where
//! that time cannot be relied on.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;

/// With more, all are forgotten.
const MAX_REMEMBERED: usize = 50_000;

#[derive(Debug)]
pub(crate) struct Memo<T>(Mutex<HashMap<OsString, (Stamp, Arc<T>)>>);

/// The device, the inode, and the seconds and nanoseconds of its change time.
type Stamp = (u64, u64, i64, i64);

impl<T> Memo<T> {
    pub fn new() -> Self {
        Self(Mutex::default())
    }

    /// `read` must depend on nothing but `key` and what is at `source`.
    pub fn get(&self, key: &Path, source: &Path, read: impl FnOnce() -> Option<T>) -> Option<Arc<T>> {
        // Taken first, so that a change during the reading shows at the next use.
        let Some(stamp) = settled_stamp(source) else { return read().map(Arc::new) };
        if let Some((_, value)) = self.0.lock().get(key.as_os_str()).filter(|(known, _)| *known == stamp) {
            return Some(value.clone());
        }
        let value = Arc::new(read()?);
        if keeps_change_times(source) {
            let mut remembered = self.0.lock();
            if remembered.len() >= MAX_REMEMBERED {
                remembered.clear();
            }
            remembered.insert(key.into(), (stamp, value.clone()));
        }
        Some(value)
    }
}

/// `None` after a change so recent that another could get the same time.
#[cfg(target_os = "linux")]
pub(crate) fn settled_stamp(path: &Path) -> Option<Stamp> {
    use std::os::unix::fs::MetadataExt;
    use std::time::{Duration, UNIX_EPOCH};

    let about = path.metadata().ok()?;
    let changed = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec().try_into().ok()?);
    // File times move with the kernel's tick, or in whole seconds on an old file system.
    let grain = Duration::from_millis(if about.ctime_nsec() == 0 { 2000 } else { 200 });
    let is_settled = UNIX_EPOCH.elapsed().ok()?.checked_sub(changed)? > grain;
    is_settled.then(|| (about.dev(), about.ino(), about.ctime(), about.ctime_nsec()))
}

/// Network file systems, FUSE and FAT may not.
#[cfg(target_os = "linux")]
fn keeps_change_times(path: &Path) -> bool {
    const EXT4: u32 = 0xef53;
    const XFS: u32 = 0x5846_5342;
    const BTRFS: u32 = 0x9123_683e;
    const TMPFS: u32 = 0x0102_1994;
    const OVERLAY: u32 = 0x794c_7630;
    rustix::fs::statfs(path)
        .is_ok_and(|system| matches!(system.f_type as u32, EXT4 | XFS | BTRFS | TMPFS | OVERLAY))
}

#[cfg(not(target_os = "linux"))]
pub(crate) fn settled_stamp(_: &Path) -> Option<Stamp> {
    None
}

#[cfg(not(target_os = "linux"))]
fn keeps_change_times(_: &Path) -> bool {
    false
}
