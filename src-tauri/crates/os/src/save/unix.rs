//! What a file has besides its content: links, owner, mode and attributes.

use std::fs::{File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::Path;

use xattr::FileExt;

pub fn survives_rename(metadata: &Metadata) -> bool {
    metadata.nlink() == 1
}

pub fn create(path: &Path, private: bool) -> io::Result<File> {
    OpenOptions::new().write(true).create_new(true).mode(if private { 0o600 } else { 0o666 }).open(path)
}

pub fn copy(from: &Path, old: &Metadata, to: &File) -> io::Result<()> {
    let new = to.metadata()?;
    if (new.uid(), new.gid()) != (old.uid(), old.gid()) {
        fchown(to, Some(old.uid()), Some(old.gid()))?;
    }
    // A file system without attributes fails to list them.
    let names: Vec<_> = xattr::list(from).into_iter().flatten().collect();
    for inherited in to.list_xattr().into_iter().flatten().filter(|name| !names.contains(name)) {
        to.remove_xattr(inherited)?;
    }
    for name in &names {
        let value = xattr::get(from, name)?;
        if value != to.get_xattr(name)? {
            to.set_xattr(name, &value.unwrap_or_default())?;
        }
    }
    #[cfg(target_os = "macos")]
    copy_access_list(&File::open(from)?, to)?;
    to.set_permissions(old.permissions())
}

/// Linux keeps access lists among the attributes; macOS keeps them apart.
#[cfg(target_os = "macos")]
fn copy_access_list(from: &File, to: &File) -> io::Result<()> {
    use std::os::fd::AsRawFd;
    let (from, to) = (from.as_raw_fd(), to.as_raw_fd());
    // SAFETY: both descriptors are open, and the state may be null.
    let status = unsafe { libc::fcopyfile(from, to, std::ptr::null_mut(), libc::COPYFILE_ACL) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}
