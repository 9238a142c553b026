//! Runs a waiting command over a throwaway copy of the project.

use std::sync::Arc;

use belay_output::{Caps, Spills};
use belay_protocol::{EntryId, FileChange, Progress, Rehearsal};
use belay_sandbox::Change;
use belay_tools::{Budgeted, Context, Nobody, Notes, Reporter, blocking};

use crate::{Result, Service, invalid};

pub(crate) struct Rehearsed {
    pub call: EntryId,
    pub files: Vec<Change>,
}

/// The card goes on showing its question.
struct Unreported;

impl Reporter for Unreported {
    fn progress(&self, _: Progress) {}

    fn terminal_data(&self, _: String) {}
}

impl Service {
    pub(crate) async fn rehearse(self: &Arc<Self>, call: EntryId) -> Result<Rehearsal> {
        let open = self.conversation(call.conversation)?;
        let question = open.session.waiting.question(call)?;
        let failed = |error: std::io::Error| invalid(format!("The preview could not run: {error}."));
        let overlay = Arc::new(open.project.project.rehearsal().map_err(failed)?);
        let outputs = tempfile::tempdir().map_err(failed)?;
        let context = Context {
            reporter: Arc::new(Unreported),
            liaison: Arc::new(Nobody),
            notes: Notes::default(),
            spills: Arc::new(Spills::new(outputs.path(), Caps::default())),
            ..question.context.clone()
        };

        let output = question.rehearse(overlay.clone(), context.clone()).await.map_err(invalid)?;
        let text = Budgeted::new(output.body, &context);
        let explain = || belay_os::launch::Confinement::explain_failure(overlay.as_ref(), &text.text());
        let caveat = output.failed.then(explain).flatten();
        let changes = blocking(move || overlay.changes()).await.map_err(failed)?;
        let caveat = caveat.or_else(|| changes.cut.then(|| "More files changed than are listed.".to_owned()));
        let files = changes.files.iter().map(file_change).collect();
        *open.rehearsed.lock() = Some(Rehearsed { call, files: changes.files });
        Ok(Rehearsal { summary: output.summary, lines: text.lines, files, caveat })
    }
}

pub(crate) fn file_change(change: &Change) -> FileChange {
    let lines = change.before.as_ref().zip(change.after.as_ref());
    let lines = lines.and_then(|(before, after)| belay_diff::count_lines(before, after));
    FileChange { path: change.path.to_string_lossy().into_owned(), kind: change.kind, lines }
}
