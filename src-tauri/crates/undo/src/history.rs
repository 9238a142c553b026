//! The store of file versions that all of a user's Belay processes share.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use belay_protocol::ConversationId;
use parking_lot::Mutex;
use rusqlite::{Connection, TransactionBehavior};

use crate::database::{self, Database, Statements};
use crate::records::RecordId;
use crate::{Result, disk};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Limits {
    /// Past this, the oldest history is dropped.
    pub store_bytes: u64,
    /// A larger file is not covered.
    pub file_bytes: u64,
    /// A larger file that git would ignore is covered only for writes that name it.
    pub ignored_file_bytes: u64,
    /// A project with more to copy is `Tracking::TooLarge`.
    pub project_bytes: u64,
    /// So is one with more files and folders.
    pub project_files: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            store_bytes: 4_000_000_000,
            file_bytes: 50_000_000,
            ignored_file_bytes: 1_000_000,
            project_bytes: 2_000_000_000,
            project_files: 300_000,
        }
    }
}

/// A handle: clones share everything.
#[derive(Clone)]
pub struct History(pub(crate) Arc<Store>);

pub(crate) struct Store {
    pub folder: PathBuf,
    pub limits: Limits,
    /// The records that a watch of this process is going to end.
    pub live: Mutex<HashSet<RecordId>>,
    /// Bytes added since the size was last held against the cap.
    pub added: AtomicU64,
    database: Mutex<Option<Database>>,
}

impl History {
    /// `data_folder` is the whole of Belay's data folder, which is never tracked. The store is its
    /// subfolder `undo`. The database is opened when it is first needed.
    pub fn open(data_folder: impl AsRef<Path>, limits: Limits) -> Result<Self> {
        disk::make_private_folder(&data_folder.as_ref().join("undo"))?;
        Ok(Self(Arc::new(Store {
            folder: dunce::canonicalize(data_folder)?.join("undo"),
            limits,
            live: Mutex::default(),
            added: AtomicU64::new(0),
            database: Mutex::default(),
        })))
    }

    pub fn used_bytes(&self) -> Result<u64> {
        self.0.read(crate::trim::used_bytes)
    }

    /// The folders in which damaged histories were kept.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(&self.0.folder).into_iter().flatten().flatten();
        let aside = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with("damaged-"));
        aside.map(|entry| entry.path()).collect()
    }

    /// Drops a conversation's changes, and the content that only they hold.
    pub fn forget_conversation(&self, conversation: ConversationId) -> Result<()> {
        match self.0.write(|sql| sql.run("DELETE FROM records WHERE conversation = ?", [conversation]))? {
            0 => Ok(()),
            _ => self.0.sweep(),
        }
    }
}

impl Store {
    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with_database(|database| query(&database.sql))
    }

    /// All or nothing. Keep it short: every other writer waits.
    pub fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.with_database(|database| {
            let transaction = database.sql.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let result = change(&transaction)?;
            transaction.commit()?;
            Ok(result)
        })
    }

    pub fn slot(&self) -> Result<u32> {
        self.with_database(|database| Ok(database.slot))
    }

    pub fn is_own_data(&self, folder: &Path) -> bool {
        self.folder == folder || self.folder.parent() == Some(folder)
    }

    fn with_database<T>(&self, work: impl FnOnce(&mut Database) -> Result<T>) -> Result<T> {
        let mut held = self.database.lock();
        let result = match &mut *held {
            Some(database) => work(database),
            closed => Database::open(&self.folder).and_then(|database| work(closed.insert(database))),
        };
        if result.as_ref().is_err_and(database::is_damage) {
            *held = None;
            database::set_aside(&self.folder)?;
        }
        result
    }
}
