//! Where a path really leads.

use std::path::{Component, Path, PathBuf};

/// As many links as Linux follows in one path.
const MAX_LINKS: usize = 40;

/// A path as it was named, and where it leads. A deny needs either to match; an allow needs both.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Located {
    pub named: PathBuf,
    pub real: PathBuf,
}

impl Located {
    pub fn new(path: &Path) -> Located {
        Located { named: tidy(path), real: resolve(path) }
    }

    pub fn both(&self) -> [&Path; 2] {
        [&self.named, &self.real]
    }

    /// The rest of a path that lies under either name of this folder.
    pub fn strip<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let other_name = Some(&self.named).filter(|named| named.as_os_str() != self.real.as_os_str());
        path.strip_prefix(&self.real).ok().or_else(|| path.strip_prefix(other_name?).ok())
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.strip(path).is_some()
    }
}

/// Removes `.` and `..` without looking at the disk.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for part in dunce::simplified(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(tidied.pop()),
            _ => tidied.push(part),
        }
    }
    tidied
}

/// Follows links, also where the path or a link's target does not exist yet.
pub(crate) fn resolve(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| follow(PathBuf::new(), path, &mut Vec::new()))
}

/// The real path, whose end need not exist, and the links that led there. `None` for a loop of links.
pub fn resolve_with_links(path: &Path) -> Option<(PathBuf, Vec<PathBuf>)> {
    let mut links = Vec::new();
    let real = follow(PathBuf::new(), path, &mut links);
    (links.len() <= MAX_LINKS).then_some((real, links))
}

fn follow(mut at: PathBuf, path: &Path, links: &mut Vec<PathBuf>) -> PathBuf {
    for part in dunce::simplified(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(at.pop()),
            Component::Normal(name) => {
                let next = at.join(name);
                at = match std::fs::read_link(&next) {
                    Ok(target) if links.len() <= MAX_LINKS => {
                        links.push(next);
                        follow(at, &target, links)
                    }
                    // Only the system knows the real letter case, and what a short name stands for.
                    _ if !cfg!(target_os = "linux") => dunce::canonicalize(&next).unwrap_or(next),
                    _ => next,
                };
            }
            _ => at.push(part),
        }
    }
    at
}

/// With forward slashes, as rules are written.
pub(crate) fn slashed(path: &Path) -> String {
    let text = path.to_string_lossy();
    if cfg!(windows) { text.replace('\\', "/") } else { text.into_owned() }
}

/// Reads `/c/x` as `C:/x` on Windows, as rules and Git Bash write it.
pub(crate) fn native(path: &str) -> PathBuf {
    match path.as_bytes() {
        [b'/', drive, rest @ ..] if cfg!(windows) && matches!(rest, [] | [b'/', ..]) => {
            format!("{}:/{}", drive.to_ascii_uppercase() as char, path.get(3..).unwrap_or("")).into()
        }
        _ => path.into(),
    }
}
