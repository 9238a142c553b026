//! Folders that have been opened, and whether they are trusted.

use rusqlite::params;

use crate::Store;
use crate::columns::now;
use crate::error::Result;

impl Store {
    pub fn note_opened(&self, project: &str) -> Result<()> {
        let sql = "INSERT INTO projects (path, opened) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET opened = ?2";
        self.execute(sql, params![project, now()])
    }

    /// Newest first.
    pub fn recent_projects(&self) -> Result<Vec<String>> {
        let sql = "SELECT path FROM projects WHERE opened IS NOT NULL ORDER BY opened DESC LIMIT 12";
        self.rows(sql, [], |row| row.get(0))
    }

    pub fn set_trusted(&self, project: &str, trusted: bool) -> Result<()> {
        let sql =
            "INSERT INTO projects (path, trusted) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET trusted = ?2";
        self.execute(sql, params![project, trusted])
    }

    pub fn is_trusted(&self, project: &str) -> Result<bool> {
        let sql = "SELECT trusted FROM projects WHERE path = ?1";
        Ok(self.row(sql, [project], |row| row.get(0))?.unwrap_or(false))
    }
}
