//! Where HEAD stands.

use std::fmt;
use std::path::Path;

use belay_os::paths::read_small;

use crate::{MOST_LINE_BYTES, Repository};

const MOST_REFS_BYTES: u64 = 256 << 20;

pub enum Head {
    /// A new branch has no commit.
    Branch {
        name: String,
        commit: Option<String>,
    },
    Detached {
        commit: String,
    },
    /// In the reftable format, which is not read. Its list of tables is new after any ref has moved.
    InTable {
        list_hash: String,
    },
}

impl Repository {
    pub fn head(&self) -> Option<Head> {
        let head = line(&self.own.join("HEAD"))?;
        let Some(reference) = head.strip_prefix("ref: ") else {
            let is_hash = head.len() >= 40 && head.bytes().all(|digit| digit.is_ascii_hexdigit());
            return is_hash.then_some(Head::Detached { commit: head });
        };
        if reference == "refs/heads/.invalid" {
            let tables = read_small(&self.own.join("reftable/tables.list"), MOST_REFS_BYTES)?;
            return Some(Head::InTable { list_hash: blake3::hash(&tables).to_string() });
        }
        let commit = line(&self.common.join(reference)).or_else(|| self.packed(reference));
        Some(Head::Branch { name: reference.strip_prefix("refs/heads/").unwrap_or(reference).into(), commit })
    }

    fn packed(&self, reference: &str) -> Option<String> {
        let refs = read_small(&self.common.join("packed-refs"), MOST_REFS_BYTES)?;
        let end = memchr::memmem::find(&refs, format!(" {reference}\n").as_bytes())?;
        String::from_utf8(refs[..end].rsplit(|byte| *byte == b'\n').next()?.to_vec()).ok()
    }
}

/// For people to read: `main at 1a2b3c4d5e`.
impl fmt::Display for Head {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Branch { name, commit: Some(commit) } => write!(f, "{name} at {commit:.10}"),
            Self::Branch { name, commit: None } => write!(f, "{name} with no commit"),
            Self::Detached { commit } => write!(f, "{commit:.10}"),
            Self::InTable { list_hash } => write!(f, "ref table {list_hash:.10}"),
        }
    }
}

fn line(file: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&read_small(file, MOST_LINE_BYTES)?).lines().next()?.trim_end().to_owned())
}
