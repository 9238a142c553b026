//! Finds the machine's socket files. A read-only mount does not stop a connection, so each is hidden.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use parking_lot::Mutex;

/// In the kernel's table, the inode and then the name follow this many columns.
const LEADING_COLUMNS: usize = 6;

#[derive(Default)]
pub struct HostSockets {
    /// The files found for each inode and name in the table.
    known: Mutex<HashMap<Vec<u8>, Vec<PathBuf>>>,
}

impl HostSockets {
    /// Sockets that commands made are in another network namespace, and so not in this table.
    pub fn list(&self) -> io::Result<Vec<PathBuf>> {
        let table = fs::read("/proc/net/unix")?;
        let mut known = self.known.lock();
        let mut before = std::mem::take(&mut *known);
        let mut names = BTreeSet::new();
        for row in table.split(|byte| *byte == b'\n').skip(1) {
            let entry = (0..LEADING_COLUMNS).fold(row, |rest, _| after_column(rest));
            let name = after_column(entry);
            // Abstract sockets belong to the network namespace, and commands have their own.
            if name.is_empty() || name.starts_with(b"@") {
                continue;
            }
            let path = Path::new(OsStr::from_bytes(name));
            if path.is_absolute() {
                names.insert(path);
            } else {
                known.insert(entry.to_vec(), before.remove(entry).unwrap_or_else(|| from_any_folder(path)));
            }
        }
        let names = names.into_iter().chain(known.values().flatten().map(PathBuf::as_path));
        Ok(names.flat_map(files_of).collect())
    }
}

fn after_column(row: &[u8]) -> &[u8] {
    row.iter().position(|byte| *byte == b' ').map_or(&[], |end| row[end..].trim_ascii_start())
}

fn is_socket(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.file_type().is_socket())
}

/// A relative name is looked for from the working folder of every process.
fn from_any_folder(name: &Path) -> Vec<PathBuf> {
    let processes = fs::read_dir("/proc").into_iter().flatten().flatten();
    let folders: BTreeSet<_> =
        processes.filter_map(|process| fs::read_link(process.path().join("cwd")).ok()).collect();
    folders.into_iter().map(|folder| folder.join(name)).filter(|path| is_socket(path)).collect()
}

/// Some servers, such as ssh, listen under one name and then move to another in the same folder.
fn files_of(name: &Path) -> Vec<PathBuf> {
    if is_socket(name) {
        return name.canonicalize().into_iter().collect();
    }
    let siblings = name.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let sockets = siblings.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_socket()));
    sockets.filter_map(|entry| entry.path().canonicalize().ok()).collect()
}
