//! Where a path really leads.

use std::path::{Component, Path, PathBuf};

/// As many links as Linux follows in one path.
const MAX_LINKS: u32 = 40;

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
        path.strip_prefix(&self.real).or_else(|_| path.strip_prefix(&self.named)).ok()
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
    dunce::canonicalize(path).unwrap_or_else(|_| follow(PathBuf::new(), path, &mut 0))
}

fn follow(mut at: PathBuf, path: &Path, links: &mut u32) -> PathBuf {
    for part in dunce::simplified(path).components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir => drop(at.pop()),
            Component::Normal(name) => {
                let next = at.join(name);
                at = match std::fs::read_link(&next) {
                    Ok(target) if *links < MAX_LINKS => {
                        *links += 1;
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
