//! Notices two conversations that change one file.

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use belay_protocol::ConversationId;
use parking_lot::Mutex;

use crate::{Session, notes};

/// After this long, the other conversation's work counts as done.
const MEMORY: Duration = Duration::from_secs(30 * 60);

/// Who last changed each file, in this process.
#[derive(Default)]
pub struct Writers(Mutex<HashMap<PathBuf, (ConversationId, Instant)>>);

impl Session {
    /// Records that this conversation changed these files. Returns a warning if another just did.
    pub(crate) fn note_writes(&self, files: &[PathBuf]) -> Option<String> {
        let (own, mut writers) = (self.root().id, self.shared.writers.0.lock());
        if !files.is_empty() {
            writers.retain(|_, (_, at)| at.elapsed() < MEMORY);
        }
        let clash = |file: &PathBuf| {
            let (other, _) =
                writers.insert(file.clone(), (own, Instant::now())).filter(|(other, _)| *other != own)?;
            Some((other, self.project.display(file)))
        };
        let (others, names): (Vec<_>, Vec<_>) = files.iter().filter_map(clash).unzip();
        let title = self.shared.store.conversation(*others.first()?).ok()?.state.title;
        Some(format!(
            "The conversation \"{title}\" has also just changed {}.",
            notes::some_of(&names, names.len())
        ))
    }
}
