//! What each path of a project held when it was last looked at. Paths here are relative.

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use rusqlite::{Connection, Row};

use crate::database::{Statements, path_at};
use crate::paths::to_bytes;
use crate::version::Version;
use crate::{Result, records};

pub type ProjectId = i64;

#[derive(Debug, Clone, PartialEq)]
pub struct Entry {
    pub version: Version,
    /// While the file has this stamp, it need not be read.
    pub stamp: Option<i64>,
    pub hard_linked: bool,
}

impl From<Version> for Entry {
    fn from(version: Version) -> Self {
        Self { version, stamp: None, hard_linked: false }
    }
}

/// Whoever changes a project's index holds this lock from looking at the disk until the commit.
pub fn lock_name(root: &Path) -> String {
    format!("project-{}", &blake3::hash(to_bytes(root)).to_hex()[..16])
}

/// The project's id, and whether its index is whole.
pub fn find_project(sql: &Connection, root: &Path) -> Result<Option<(ProjectId, bool)>> {
    let select = "SELECT id, indexed FROM projects WHERE root = ?";
    sql.row(select, [to_bytes(root)], |row| Ok((row.get(0)?, row.get(1)?)))
}

pub fn add_project(sql: &Connection, root: &Path) -> Result<ProjectId> {
    if let Some((project, _)) = find_project(sql, root)? {
        return Ok(project);
    }
    sql.run("INSERT INTO projects (root) VALUES (?)", [to_bytes(root)])?;
    Ok(sql.last_insert_rowid())
}

pub fn mark_used(sql: &Connection, project: ProjectId) -> Result<()> {
    sql.run("UPDATE projects SET used = ? WHERE id = ?", (records::now(), project)).map(drop)
}

pub fn mark_whole(sql: &Connection, project: ProjectId) -> Result<()> {
    sql.run("UPDATE projects SET indexed = 1 WHERE id = ?", [project])?;
    mark_used(sql, project)
}

/// Does nothing while a command runs there, whose old versions the index holds.
pub fn forget_if_idle(sql: &Connection, project: ProjectId) -> Result<bool> {
    let update = "UPDATE projects SET indexed = 0 WHERE id = ?1
                  AND NOT EXISTS (SELECT 1 FROM records WHERE ended IS NULL AND observed AND project = ?1)";
    Ok(sql.run(update, [project])? > 0 && sql.run("DELETE FROM files WHERE project = ?", [project])? > 0)
}

pub fn get(sql: &Connection, project: ProjectId, path: &Path) -> Result<Option<Entry>> {
    let (folder, name) = key(path);
    let select =
        "SELECT version, stamp, hard_linked FROM files WHERE project = ? AND folder = ? AND name = ?";
    sql.row(select, (project, folder, name), entry)
}

pub fn children(sql: &Connection, project: ProjectId, folder: &Path) -> Result<HashMap<OsString, Entry>> {
    let select = "SELECT version, stamp, hard_linked, name FROM files WHERE project = ? AND folder = ?";
    let rows =
        sql.rows(select, (project, to_bytes(folder)), |row| Ok((path_at(row, 3)?.into(), entry(row)?)));
    Ok(rows?.into_iter().collect())
}

pub fn hard_linked(sql: &Connection, project: ProjectId) -> Result<Vec<PathBuf>> {
    let select =
        "SELECT folder, name FROM files INDEXED BY hard_linked_files WHERE project = ? AND hard_linked";
    sql.rows(select, [project], path)
}

/// Everything inside a folder, at any depth, of which there is no copy.
pub fn unkept_within(sql: &Connection, project: ProjectId, folder: &Path) -> Result<Vec<(PathBuf, Version)>> {
    let select = "SELECT folder, name, version FROM files
                  WHERE project = ? AND folder >= ? AND folder < ? AND substr(version, 1, 1) = CAST('u' AS BLOB)";
    let start = to_bytes(folder);
    let end = if start.is_empty() { vec![u8::MAX; 2] } else { [start, &[MAIN_SEPARATOR as u8 + 1]].concat() };
    let mut rows = sql.rows(select, (project, start, end), |row| Ok((path(row)?, row.get(2)?)))?;
    rows.retain(|(path, _)| path.starts_with(folder));
    Ok(rows)
}

pub fn put(sql: &Connection, project: ProjectId, path: &Path, entry: &Entry) -> Result<()> {
    let (folder, name) = key(path);
    if entry.version == Version::Absent {
        sql.run("DELETE FROM files WHERE project = ? AND folder = ? AND name = ?", (project, folder, name))?;
    } else {
        let replace = "REPLACE INTO files (project, folder, name, version, stamp, hard_linked) VALUES (?, ?, ?, ?, ?, ?)";
        sql.run(replace, (project, folder, name, &entry.version, entry.stamp, entry.hard_linked))?;
    }
    Ok(())
}

fn key(path: &Path) -> (&[u8], &[u8]) {
    (to_bytes(path.parent().unwrap_or(path)), path.file_name().unwrap_or_default().as_encoded_bytes())
}

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    Ok(Entry { version: row.get(0)?, stamp: row.get(1)?, hard_linked: row.get(2)? })
}

fn path(row: &Row) -> rusqlite::Result<PathBuf> {
    Ok(path_at(row, 0)?.join(path_at(row, 1)?))
}
