//! Turns what the person points at into calls to undo.

use std::sync::Arc;

use belay_protocol::{ConversationId, EntryId, PlannedFile, UndoPlan, UndoReport, UndoScope};
use belay_store::Record;
use belay_undo::Selection;

use crate::conversations::OpenConversation;
use crate::{Result, Service};

pub struct LastChange {
    /// The conversation's.
    pub title: String,
    pub scope: UndoScope,
}

impl Service {
    pub fn plan_undo(self: &Arc<Self>, scope: &UndoScope) -> Result<UndoPlan> {
        let open = self.conversation(conversation_of(scope))?;
        Ok(open.project.project.tracker.plan(&selection(&open, scope)?)?)
    }

    /// Not while the conversation is at work: the model would go on from files that are gone.
    pub fn undo(self: &Arc<Self>, scope: &UndoScope, confirmed: &[PlannedFile]) -> Result<UndoReport> {
        let open = self.conversation(conversation_of(scope))?;
        let mut claim = open.session.claim()?;
        let report =
            open.project.project.tracker.undo(open.session.id, &selection(&open, scope)?, confirmed)?;
        if report.id.is_some() {
            claim.record_undo(report.clone())?;
        }
        Ok(report)
    }

    /// The folder's newest turn whose changes are not all undone.
    pub fn last_turn_with_changes(&self, project: &str) -> Result<Option<LastChange>> {
        let mut newest: Option<(u64, LastChange)> = None;
        for stored in self.shared.store.conversations_in(project)? {
            if newest.as_ref().is_some_and(|(made, _)| *made > stored.updated) {
                break;
            }
            let changed = self.versions.calls_with_changes(stored.id)?;
            let Some(entry) =
                changed.into_iter().rfind(|changed| !changed.undone).map(|changed| changed.call)
            else {
                continue;
            };
            let made = self.shared.store.message(stored.id, entry.message)?.created;
            if newest.as_ref().is_none_or(|(newest, _)| made > *newest) {
                newest =
                    Some((made, LastChange { title: stored.state.title, scope: UndoScope::Turn { entry } }));
            }
        }
        Ok(newest.map(|(_, change)| change))
    }

    /// An undo that is the last thing to have happened in the folder.
    pub fn last_undo(&self, project: &str) -> Result<Option<LastChange>> {
        let Some(stored) = self.shared.store.conversations_in(project)?.into_iter().next() else {
            return Ok(None);
        };
        let last = self.shared.store.branch(stored.id, stored.head, 1)?.pop().map(|message| message.record);
        let Some(Record::Undone { report: UndoReport { id: Some(id), .. }, .. }) = last else {
            return Ok(None);
        };
        Ok(Some(LastChange {
            title: stored.state.title,
            scope: UndoScope::Undo { conversation: stored.id, id },
        }))
    }
}

fn conversation_of(scope: &UndoScope) -> ConversationId {
    match scope {
        UndoScope::Hunk { call: entry, .. }
        | UndoScope::File { call: entry, .. }
        | UndoScope::Call { call: entry }
        | UndoScope::Turn { entry }
        | UndoScope::Since { entry } => entry.conversation,
        UndoScope::Undo { conversation, .. } => *conversation,
    }
}

fn selection(open: &OpenConversation, scope: &UndoScope) -> Result<Selection> {
    Ok(match scope.clone() {
        UndoScope::Hunk { call, path, hunk } => Selection::Hunk { call, path, hunk },
        UndoScope::File { call, path } => Selection::File { call, path },
        UndoScope::Call { call } => Selection::Calls(vec![call]),
        UndoScope::Undo { id, .. } => Selection::Undo(id),
        UndoScope::Turn { entry } => {
            Selection::Calls(open.session.turns_from(entry)?.into_iter().next().unwrap_or_default())
        }
        UndoScope::Since { entry } => {
            let calls = open.session.turns_from(entry)?.into_iter().flatten();
            Selection::Calls(calls.filter(|call: &EntryId| *call >= entry).collect())
        }
    })
}
