//! Folders that have been opened, and whether they are trusted.

use rusqlite::{OptionalExtension, params};

use crate::Store;
use crate::database::{Result, now};

impl Store {
    pub fn note_opened(&self, project: &str) -> Result<()> {
        let sql = "INSERT INTO projects (path, opened) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET opened = ?2";
        self.connection().execute(sql, params![project, now()])?;
        Ok(())
    }

    /// Newest first.
    pub fn recent_projects(&self) -> Result<Vec<String>> {
        let connection = self.connection();
        let sql = "SELECT path FROM projects WHERE opened IS NOT NULL ORDER BY opened DESC LIMIT 12";
        let paths =
            connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect::<rusqlite::Result<_>>()?;
        Ok(paths)
    }

    pub fn set_trusted(&self, project: &str, trusted: bool) -> Result<()> {
        let sql =
            "INSERT INTO projects (path, trusted) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET trusted = ?2";
        self.connection().execute(sql, params![project, trusted])?;
        Ok(())
    }

    pub fn is_trusted(&self, project: &str) -> Result<bool> {
        let sql = "SELECT trusted FROM projects WHERE path = ?1";
        Ok(self.connection().query_row(sql, [project], |row| row.get(0)).optional()?.unwrap_or(false))
    }
}
