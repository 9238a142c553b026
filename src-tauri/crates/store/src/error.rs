//! What can go wrong, in words for the person.

use std::path::PathBuf;

use belay_protocol::{Error, ErrorCode};
use rusqlite::ErrorCode::{DatabaseCorrupt, NotADatabase};

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("There is no such conversation. It may have been deleted.")]
    NotFound,
    #[error("{0} was written by a newer Belay. Update Belay to open it; nothing in it was changed.")]
    TooNew(PathBuf),
    #[error(
        "Belay's database is damaged. Start Belay again: it will keep this one aside and begin a new one."
    )]
    Damaged,
    #[error("A stored part of a conversation is damaged: {0}.")]
    Unreadable(rusqlite::Error),
    #[error(
        "Belay cannot use its database: {0}. Check that the disk has room and that the data folder is writable."
    )]
    Database(rusqlite::Error),
    #[error("Belay cannot set up its database: {0}.")]
    Migration(rusqlite_migration::Error),
    #[error("Belay cannot write to its data folder: {0}.")]
    Folder(#[from] std::io::Error),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error {
            rusqlite::Error::FromSqlConversionFailure(..) => Self::Unreadable(error),
            _ if matches!(error.sqlite_error_code(), Some(NotADatabase | DatabaseCorrupt)) => Self::Damaged,
            _ => Self::Database(error),
        }
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        let code =
            if matches!(error, StoreError::NotFound) { ErrorCode::NotFound } else { ErrorCode::Storage };
        Self::new(code, error)
    }
}
