//! What a path held at one moment.

use std::path::PathBuf;

use blake3::Hash;
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use crate::paths;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Version {
    Absent,
    File {
        mode: u32,
        hash: Hash,
        size: u64,
    },
    Link {
        target: PathBuf,
    },
    Folder {
        mode: u32,
    },
    /// Something of which there is no copy. The stamp tells when it changes.
    Unkept {
        why: Why,
        stamp: i64,
    },
}

/// Why something is not covered. The numbers are stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Why {
    Large = 0,
    LargeAndIgnored = 1,
    Unreadable = 2,
    Special = 3,
    TooMuchAtOnce = 4,
    OutputFolder = 5,
    Repository = 6,
    UnreadableFolder = 7,
    OwnData = 8,
}

impl Why {
    const ALL: [Self; 9] = [
        Self::Large,
        Self::LargeAndIgnored,
        Self::Unreadable,
        Self::Special,
        Self::TooMuchAtOnce,
        Self::OutputFolder,
        Self::Repository,
        Self::UnreadableFolder,
        Self::OwnData,
    ];

    pub fn is_folder(self) -> bool {
        matches!(self, Self::OutputFolder | Self::Repository | Self::UnreadableFolder | Self::OwnData)
    }

    pub fn explain(self, path: &str) -> String {
        let what = match self {
            Self::Large => "is too large to keep a copy of",
            Self::LargeAndIgnored => "is a large file that git ignores",
            Self::Unreadable | Self::UnreadableFolder => "cannot be read",
            Self::Special => "is a pipe, socket or device",
            Self::TooMuchAtOnce => "came with more new data than is copied at once",
            Self::OutputFolder => "is a dependency or build folder",
            Self::Repository => "holds the repository's own commits and branches",
            Self::OwnData => "is Belay's own data",
        };
        format!("{path} {what}")
    }
}

impl Version {
    pub fn is_folder(&self) -> bool {
        matches!(self, Self::Folder { .. })
    }

    pub fn why_unkept(&self) -> Option<Why> {
        match self {
            Self::Unkept { why, .. } => Some(*why),
            _ => None,
        }
    }

    pub fn is_unkept_folder(&self) -> bool {
        self.why_unkept().is_some_and(Why::is_folder)
    }

    /// A tag, four bytes, then the rest. Queries rely on the tags and on the place of a file's hash.
    pub fn encode(&self) -> Vec<u8> {
        let parts = |tag: u8, number: u32, rest: &[u8]| [&[tag][..], &number.to_le_bytes(), rest].concat();
        match self {
            Self::Absent => parts(b'-', 0, &[]),
            Self::File { mode, hash, size } => {
                parts(b'f', *mode, &[&hash.as_bytes()[..], &size.to_le_bytes()].concat())
            }
            Self::Link { target } => parts(b'l', 0, paths::to_bytes(target)),
            Self::Folder { mode } => parts(b'd', *mode, &[]),
            Self::Unkept { why, stamp } => parts(b'u', *why as u32, &stamp.to_le_bytes()),
        }
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let (tag, rest) = bytes.split_first()?;
        let (number, rest) = rest.split_first_chunk()?;
        let number = u32::from_le_bytes(*number);
        Some(match tag {
            b'-' => Self::Absent,
            b'f' => {
                let (hash, size) = rest.split_first_chunk()?;
                let size = u64::from_le_bytes(size.try_into().ok()?);
                Self::File { mode: number, hash: Hash::from_bytes(*hash), size }
            }
            b'l' => Self::Link { target: paths::from_bytes(rest) },
            b'd' => Self::Folder { mode: number },
            b'u' => {
                let stamp = i64::from_le_bytes(rest.try_into().ok()?);
                Self::Unkept { why: *Why::ALL.get(number as usize)?, stamp }
            }
            _ => return None,
        })
    }
}

impl ToSql for Version {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.encode().into())
    }
}

impl FromSql for Version {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Self::decode(value.as_blob()?).ok_or(FromSqlError::InvalidType)
    }
}
