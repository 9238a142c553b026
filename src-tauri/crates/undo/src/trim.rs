//! Keeps the store under its cap by dropping the oldest history first.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use belay_os::lock::Lock;
use blake3::Hash;
use rusqlite::Connection;

use crate::database::{Statements, locks, path_at};
use crate::history::Store;
use crate::{Result, index};

const INDEXED: &str = "SELECT substr(version, 6, 32) FROM files";
const RECORDED: &str =
    "SELECT substr(before, 6, 32) FROM changes UNION ALL SELECT substr(after, 6, 32) FROM changes";

pub fn used_bytes(sql: &Connection) -> Result<u64> {
    number(
        sql,
        "SELECT (page_count - freelist_count) * page_size
                + (SELECT coalesce(sum(bytes), 0) FROM blobs WHERE data IS NULL)
         FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    )
}

fn number(sql: &Connection, select: &str) -> Result<u64> {
    Ok(sql.row(select, [], |row| row.get::<_, i64>(0))?.unwrap_or(0) as u64)
}

impl Store {
    /// Cheap enough to follow every call: it looks only when a fair amount has been added.
    pub fn trim_if_grown(&self) {
        if self.added.load(Ordering::Relaxed) > self.limits.store_bytes / 100 {
            self.trim();
        }
    }

    /// A failure here must not fail the call that happened to come before.
    pub fn trim(&self) {
        self.added.store(0, Ordering::Relaxed);
        if let Err(error) = self.shrink() {
            tracing::warn!(%error, "the undo history could not be trimmed");
        }
    }

    fn shrink(&self) -> Result<()> {
        let cap = self.limits.store_bytes;
        if self.read(used_bytes)? <= cap {
            return Ok(());
        }
        // Going well below the cap keeps the next trim far off.
        loop {
            self.sweep()?;
            if self.read(used_bytes)? <= cap / 5 * 4 || !self.drop_oldest()? {
                return Ok(());
            }
        }
    }

    /// Drops the snapshot of a project or some records, whichever is older. False if neither can go.
    fn drop_oldest(&self) -> Result<bool> {
        // A snapshot that fills the store by itself must not leave it with no history at all.
        let only_recorded =
            format!("SELECT coalesce(sum(bytes), 0) FROM blobs WHERE hash NOT IN ({INDEXED})");
        let spare_records = self.read(|sql| number(sql, &only_recorded))? <= self.limits.store_bytes / 4;
        let select = "SELECT ended FROM records WHERE ended IS NOT NULL AND NOT dropped ORDER BY ended";
        let mut ends: Vec<i64> = self.read(|sql| sql.rows(select, [], |row| row.get(0)))?;
        ends.pop();
        let until = ends.get(ends.len() / 8).copied().filter(|_| !spare_records);

        for (project, root) in self.read(|sql| projects_unused_since(sql, until.unwrap_or(i64::MAX)))? {
            if let Some(_lock) = Lock::attempt(&locks(&self.folder), &index::lock_name(&root))?
                && self.write(|sql| index::forget_if_idle(sql, project))?
            {
                return Ok(true);
            }
        }
        let Some(until) = until else { return Ok(false) };
        self.write(|sql| {
            let old = "SELECT id FROM records WHERE ended <= ? AND NOT dropped";
            sql.run(&format!("DELETE FROM changes WHERE record IN ({old})"), [until])?;
            sql.run(&format!("DELETE FROM reversals WHERE undo IN ({old})"), [until])?;
            sql.run(&format!("UPDATE records SET dropped = 1 WHERE id IN ({old})"), [until])
        })?;
        Ok(true)
    }

    /// Deletes the content that nothing names any more.
    pub fn sweep(&self) -> Result<()> {
        self.write(|sql| {
            let delete = format!(
                "DELETE FROM blobs WHERE hash NOT IN ({INDEXED} UNION ALL {RECORDED}) RETURNING hash, data IS NULL"
            );
            let deleted = sql.rows(&delete, [], |row| Ok((Hash::from_bytes(row.get(0)?), row.get::<_, bool>(1)?)))?;
            for (hash, _) in deleted.iter().filter(|(_, is_large)| *is_large) {
                let _ = fs::remove_file(self.large_path(hash));
            }
            sql.rows("PRAGMA incremental_vacuum", [], |_| Ok(())).map(drop)
        })
    }
}

/// Oldest first, and never the project that was used last.
fn projects_unused_since(sql: &Connection, time: i64) -> Result<Vec<(i64, PathBuf)>> {
    let select = "SELECT id, root FROM projects
                  WHERE used < ? AND used < (SELECT max(used) FROM projects)
                    AND EXISTS (SELECT 1 FROM files WHERE project = projects.id)
                  ORDER BY used";
    sql.rows(select, [time], |row| Ok((row.get(0)?, path_at(row, 1)?)))
}
