//! Paths as they are stored, shown and resolved.

use std::fmt::Write;
use std::io;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use belay_os::paths::resolve_with_links;
pub use belay_os::paths::{from_bytes, to_bytes};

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
    let resolved = resolve_with_links(&std::path::absolute(path)?);
    resolved.map(|(real, _)| real).ok_or_else(|| io::Error::other("its symbolic links form a loop"))
}
