//! On Windows an existing file is always written in place, which keeps its access list, its
//! streams and its links, and works while an editor holds it open.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

pub fn survives_rename(_: &Metadata) -> bool {
    false
}

pub fn create(path: &Path, _private: bool) -> io::Result<File> {
    File::create_new(path)
}

pub fn copy(_: &Path, _: &Metadata, _: &File) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
