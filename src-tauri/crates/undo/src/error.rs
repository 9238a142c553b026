//! What can go wrong, in words for the person.

use std::path::PathBuf;

use belay_protocol::ErrorCode;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("undo cannot use the disk: {0}")]
    Io(#[from] std::io::Error),
    #[error("undo cannot use its database: {0}")]
    Database(#[from] rusqlite::Error),
    #[error("the undo history in {} is from a newer version of Belay; update Belay", .0.display())]
    FromNewerVersion(PathBuf),
    #[error("undo cannot set up its database: {0}")]
    Migration(rusqlite_migration::Error),
    #[error("{0}")]
    TooLarge(String),
    #[error("undo does not cover commands here: {0}")]
    NotTracking(String),
    #[error("this version is no longer kept")]
    NoLongerKept,
    #[error("no change to {0} is recorded")]
    NoSuchChange(String),
    #[error("the project was closed")]
    Closed,
}

impl From<Error> for belay_protocol::Error {
    fn from(error: Error) -> Self {
        let code = match error {
            Error::NoLongerKept | Error::NoSuchChange(_) => ErrorCode::NotFound,
            Error::TooLarge(_) | Error::NotTracking(_) | Error::Closed => ErrorCode::Invalid,
            _ => ErrorCode::Storage,
        };
        Self::new(code, error)
    }
}
