//! A conversation's own row.

use belay_protocol::ConversationId;
use rusqlite::{OptionalExtension, Row, params};

use crate::database::{Json, Result, now};
use crate::{ConversationState, Opening, Store};

#[derive(Debug, Clone)]
pub struct StoredConversation {
    pub id: ConversationId,
    pub project: String,
    /// Milliseconds since 1970.
    pub updated: u64,
    /// The newest message of the branch in view.
    pub head: Option<u32>,
    pub state: ConversationState,
}

const SELECT: &str = "SELECT id, project, updated, head, state FROM conversations";

fn from_row(row: &Row) -> rusqlite::Result<StoredConversation> {
    Ok(StoredConversation {
        id: row.get(0)?,
        project: row.get(1)?,
        updated: row.get::<_, i64>(2)? as u64,
        head: row.get(3)?,
        state: row.get::<_, Json<_>>(4)?.0,
    })
}

impl Store {
    pub fn create_conversation(&self, project: &str, state: ConversationState) -> Result<StoredConversation> {
        let (connection, updated) = (self.connection(), now());
        let sql = "INSERT INTO conversations (project, updated, parent, state) VALUES (?1, ?2, ?3, ?4)";
        connection.execute(
            sql,
            params![project, updated, state.parent.map(|call| call.conversation), Json(&state)],
        )?;
        let id = connection.last_insert_rowid() as ConversationId;
        Ok(StoredConversation { id, project: project.to_owned(), updated: updated as u64, head: None, state })
    }

    pub fn conversation(&self, id: ConversationId) -> Result<StoredConversation> {
        Ok(self.connection().prepare_cached(&format!("{SELECT} WHERE id = ?1"))?.query_row([id], from_row)?)
    }

    /// Those that hold a message and are no subagent's, newest first.
    pub fn conversations_in(&self, project: &str) -> Result<Vec<StoredConversation>> {
        self.select(
            "project = ?1 AND head IS NOT NULL AND parent IS NULL ORDER BY updated DESC, id DESC",
            project,
        )
    }

    pub fn subagents_of(&self, parent: ConversationId) -> Result<Vec<StoredConversation>> {
        self.select("parent = ?1 ORDER BY id", parent)
    }

    fn select(&self, condition: &str, value: impl rusqlite::ToSql) -> Result<Vec<StoredConversation>> {
        let connection = self.connection();
        let mut statement = connection.prepare_cached(&format!("{SELECT} WHERE {condition}"))?;
        let rows = statement.query_map([value], from_row)?.collect::<rusqlite::Result<_>>()?;
        Ok(rows)
    }

    pub fn save_state(&self, id: ConversationId, state: &ConversationState) -> Result<()> {
        let sql = "UPDATE conversations SET state = ?2 WHERE id = ?1";
        self.connection().prepare_cached(sql)?.execute(params![id, Json(state)])?;
        Ok(())
    }

    pub fn opening(&self, id: ConversationId) -> Result<Option<Opening>> {
        let sql = "SELECT opening FROM openings WHERE conversation = ?1";
        let opening = self.connection().query_row(sql, [id], |row| row.get::<_, Json<_>>(0)).optional()?;
        Ok(opening.map(|opening| opening.0))
    }

    pub fn save_opening(&self, id: ConversationId, opening: &Opening) -> Result<()> {
        self.connection().execute("INSERT INTO openings VALUES (?1, ?2)", params![id, Json(opening)])?;
        Ok(())
    }

    pub fn delete_conversation(&self, id: ConversationId) -> Result<()> {
        self.connection().execute("DELETE FROM conversations WHERE id = ?1", [id])?;
        Ok(())
    }
}
