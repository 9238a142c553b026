//! Opening the database, and what can go wrong with it.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use belay_protocol::{Error, ErrorCode};
use parking_lot::{Mutex, MutexGuard};
use rusqlite::types::{FromSql, FromSqlError, FromSqlResult, ToSql, ToSqlOutput, ValueRef};
use rusqlite::{Connection, ErrorCode as SqliteCode, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// One for each format version, in order. A released one is never edited.
const MIGRATIONS: &[&str] = &[include_str!("schema-1.sql")];

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("There is no such conversation. It may have been deleted.")]
    NotFound,
    #[error("{0} was written by a newer Belay. Update Belay to open it; nothing in it was changed.")]
    TooNew(PathBuf),
    #[error(
        "Belay cannot use its database: {0}. Check that the disk has room and that the data folder is writable."
    )]
    Database(rusqlite::Error),
    #[error("Belay cannot write to its data folder: {0}.")]
    Folder(#[from] std::io::Error),
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error {
            rusqlite::Error::QueryReturnedNoRows => Self::NotFound,
            error => Self::Database(error),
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

pub(crate) type Result<T> = std::result::Result<T, StoreError>;

pub struct Store {
    connection: Mutex<Connection>,
    /// Where a damaged database was moved, so that a new one could start.
    pub set_aside: Option<PathBuf>,
}

impl Store {
    /// `file` ends in `.db`.
    pub fn open(file: &Path) -> Result<Self> {
        let (connection, set_aside) = match connect(file) {
            Err(StoreError::Database(error)) if is_damage(&error) => {
                let aside = move_aside(file)?;
                (connect(file)?, Some(aside))
            }
            connection => (connection?, None),
        };
        Ok(Self { connection: Mutex::new(connection), set_aside })
    }

    pub(crate) fn connection(&self) -> MutexGuard<'_, Connection> {
        self.connection.lock()
    }
}

fn connect(file: &Path) -> Result<Connection> {
    let mut connection = Connection::open(file)?;
    connection.busy_timeout(Duration::from_secs(10))?;
    connection.set_transaction_behavior(TransactionBehavior::Immediate);
    let version = format_version(&connection)?;
    if version > MIGRATIONS.len() {
        return Err(StoreError::TooNew(file.to_owned()));
    }
    if version < MIGRATIONS.len() {
        migrate(&mut connection, file, version)?;
    }
    // With a write-ahead log, NORMAL survives a killed process and never waits for the disk.
    connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;")?;
    Ok(connection)
}

fn format_version(connection: &Connection) -> Result<usize> {
    Ok(connection.pragma_query_value(None, "user_version", |row| row.get::<_, u32>(0))? as usize)
}

fn migrate(connection: &mut Connection, file: &Path, found: usize) -> Result<()> {
    // Two processes may start at once, and SQLite does not wait its turn to switch to a log.
    let turn = std::fs::File::create(file.with_extension("lock"))?;
    turn.lock()?;
    if found == 0 {
        // An empty database has nothing to lose, so the first start need not wait for the disk.
        connection.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;")?;
    }
    let steps = MIGRATIONS.iter().map(|sql| rusqlite_migration::M::up(sql)).collect();
    rusqlite_migration::Migrations::new(steps).to_latest(connection).map_err(|error| match error {
        rusqlite_migration::Error::RusqliteError { err, .. } => err.into(),
        _ => StoreError::TooNew(file.to_owned()),
    })
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(SqliteCode::NotADatabase | SqliteCode::DatabaseCorrupt))
}

fn move_aside(file: &Path) -> Result<PathBuf> {
    let aside = file.with_extension(format!("damaged-{}.db", now()));
    for suffix in ["", "-wal", "-shm"] {
        let part = file.with_extension(format!("db{suffix}"));
        if part.exists() {
            std::fs::rename(part, aside.with_extension(format!("db{suffix}")))?;
        }
    }
    Ok(aside)
}

/// Milliseconds since 1970.
pub(crate) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

/// A column that holds JSON.
pub(crate) struct Json<T>(pub T);

impl<T: Serialize> ToSql for Json<T> {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        let text = serde_json::to_string(&self.0);
        Ok(text.map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?.into())
    }
}

impl<T: DeserializeOwned> FromSql for Json<T> {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        serde_json::from_str(value.as_str()?).map(Json).map_err(FromSqlError::other)
    }
}
