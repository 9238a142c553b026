//! Mount points for protected paths that do not exist. They last only while a command needs them.
//!
//! Removing one would take down the wall of every command that uses it, in any Belay process. So each
//! folder has a ledger of its placeholders: commands hold a shared lock on it, and the last one out sweeps.
//! The sticky bit marks a placeholder, so that a real file of the same name is never removed.

use std::collections::btree_map::{BTreeMap, Entry};
use std::ffi::OsStr;
use std::fs::{self, DirBuilder, File, Permissions};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::plan::{Blank, STICKY};

const MAX_BLANK_BYTES: u64 = 2;

/// What commands see in a placeholder folder. It keeps `git clean -d` and `git stash -u` away.
pub const IGNORE_FILE: &str = "# This folder does not exist. Belay's sandbox is holding its name.\n*\n";

/// `sweep`, for the keeper to run on the ledger `$1` once Belay is dead.
pub const SWEEP_SCRIPT: &str = r#"xargs -0 -I{} find {} -maxdepth 0 -perm -1000 \( -type d -empty -o -type f -size -3c \) -delete <"$1"; : >"$1""#;

pub fn ledgers() -> io::Result<PathBuf> {
    let folder = super::keeper::user_folder()?.join("ledgers");
    fs::create_dir_all(&folder)?;
    Ok(folder)
}

#[derive(Default)]
pub struct Placeholders {
    ledgers: BTreeMap<PathBuf, File>,
}

impl Placeholders {
    /// Makes sure that something is at `path`, and says whether that is a placeholder.
    pub fn hold(&mut self, path: &Path, blank: Blank) -> io::Result<bool> {
        if fs::symlink_metadata(path).is_ok_and(|metadata| metadata.mode() & STICKY == 0) {
            return Ok(false);
        }
        let folder = path.parent().ok_or(ErrorKind::InvalidInput)?;
        self.ledger(folder)?.write_all(&[path.as_os_str().as_bytes(), b"\0"].concat())?;
        let made = match blank {
            Blank::Folder => DirBuilder::new().mode(STICKY | 0o777).create(path),
            // Git may be reading, and fails on a `commondir` that is still empty.
            Blank::File(text) => tempfile::Builder::new()
                .permissions(Permissions::from_mode(STICKY | 0o666))
                .tempfile_in(folder)
                .and_then(|mut file| {
                    file.write_all(text.as_bytes())?;
                    file.persist_noclobber(path).map(drop).map_err(|failure| failure.error)
                }),
        };
        match made {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(is_placeholder(path)),
            made => made.map(|()| true),
        }
    }

    fn ledger(&mut self, folder: &Path) -> io::Result<&mut File> {
        Ok(match self.ledgers.entry(folder.into()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let metadata = fs::metadata(folder)?;
                let path = ledgers()?.join(format!("{}-{}", metadata.dev(), metadata.ino()));
                let ledger = File::options().read(true).append(true).create(true).open(path)?;
                ledger.lock_shared()?;
                entry.insert(ledger)
            }
        })
    }
}

impl Drop for Placeholders {
    fn drop(&mut self) {
        // Inner folders first, since they may be placeholders themselves.
        for ledger in self.ledgers.values_mut().rev() {
            if ledger.unlock().is_ok() && ledger.try_lock().is_ok() {
                // What cannot be swept now stays marked, and the next command sweeps it.
                let _ = sweep(ledger);
                let _ = ledger.unlock();
            }
        }
    }
}

fn is_placeholder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|metadata| {
        let is_blank = || match fs::read_dir(path) {
            Ok(mut entries) => entries.next().is_none(),
            Err(_) => metadata.is_file() && metadata.len() <= MAX_BLANK_BYTES,
        };
        metadata.mode() & STICKY != 0 && is_blank()
    })
}

fn sweep(ledger: &mut File) -> io::Result<()> {
    let mut listed = Vec::new();
    ledger.rewind()?;
    ledger.read_to_end(&mut listed)?;
    for path in listed.split(|byte| *byte == 0).map(|bytes| Path::new(OsStr::from_bytes(bytes))) {
        if is_placeholder(path) {
            if path.is_dir() { fs::remove_dir(path) } else { fs::remove_file(path) }?;
        }
    }
    ledger.set_len(0)
}
