//! Paths as they are stored, shown and resolved.

use std::fmt::Write;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf};
use std::{fs, io};

const MOST_LINKS: usize = 40;

pub fn to_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

#[cfg(unix)]
pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(bytes).into()
}

#[cfg(windows)]
pub fn from_bytes(bytes: &[u8]) -> PathBuf {
    String::from_utf8_lossy(bytes).into_owned().into()
}

/// Relative where it lies inside the project. Bytes that are not UTF-8 are spelled out, so that
/// two such names stay apart.
pub fn shown(root: &Path, path: &Path) -> String {
    let inside = path.strip_prefix(root).ok().filter(|inside| !inside.as_os_str().is_empty());
    let mut text = String::new();
    for chunk in to_bytes(inside.unwrap_or(path)).utf8_chunks() {
        text.push_str(&chunk.valid().replace(MAIN_SEPARATOR, "/"));
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

/// The path with no link among its folders. It need not exist, and may itself be a link.
pub fn locate(path: &Path) -> io::Result<PathBuf> {
    match (path.parent(), path.file_name()) {
        (Some(parent), Some(name)) if path.is_symlink() => Ok(follow(parent)?.join(name)),
        _ => follow(path),
    }
}

/// Where a write to the path lands. Unlike `canonicalize`, this also serves for what is not there yet.
pub fn follow(path: &Path) -> io::Result<PathBuf> {
    follow_within(&std::path::absolute(path)?, &mut { MOST_LINKS })
}

fn follow_within(path: &Path, links_left: &mut usize) -> io::Result<PathBuf> {
    let error = match dunce::canonicalize(path) {
        Ok(real) => return Ok(real),
        Err(error) => error,
    };
    let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
        return Err(error);
    };
    let mut real = follow_within(parent, links_left)?;
    if last == Component::ParentDir {
        real.pop();
        return Ok(real);
    }
    let Ok(target) = fs::read_link(real.join(last)) else { return Ok(real.join(last)) };
    *links_left = links_left.checked_sub(1).ok_or(error)?;
    follow_within(&real.join(target), links_left)
}
