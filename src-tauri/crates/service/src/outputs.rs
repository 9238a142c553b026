//! Full outputs for the side panel, and the room that they take.

use std::io;
use std::path::Path;
use std::sync::Arc;

use belay_output::Pager;
use belay_protocol::{EntryId, Error, ErrorCode, StorageUse};
use belay_tools::blocking;

use crate::{Result, Service, storage};

enum FullOutput {
    File(String),
    Text(String),
}

impl Service {
    pub(crate) async fn with_pager<T: Send + 'static>(
        self: &Arc<Self>,
        call: EntryId,
        read: impl FnOnce(&mut Pager) -> io::Result<T> + Send + 'static,
    ) -> Result<T> {
        let output = self.full_output(call)?;
        let read = move || match output {
            FullOutput::File(path) => read(&mut Pager::open(path)?),
            FullOutput::Text(text) => read(&mut Pager::of_text(text)),
        };
        blocking(read).await.map_err(unreadable)
    }

    pub async fn save_output(self: &Arc<Self>, call: EntryId, to: &Path) -> Result<()> {
        let saved = match self.full_output(call)? {
            FullOutput::File(path) => {
                let mut from = tokio::fs::File::open(path).await.map_err(unreadable)?;
                async { tokio::io::copy(&mut from, &mut tokio::fs::File::create(to).await?).await.map(drop) }
                    .await
            }
            FullOutput::Text(text) => tokio::fs::write(to, text).await,
        };
        saved.map_err(|error| storage(format!("Cannot save {}: {error}.", to.display())))
    }

    pub(crate) fn storage_use(&self) -> Result<StorageUse> {
        let version_bytes = self.versions.used_bytes().map_err(storage)?;
        Ok(StorageUse { output_bytes: self.shared.spills.used(), version_bytes })
    }

    pub(crate) fn clear_outputs(&self) -> Result<StorageUse> {
        self.shared.spills.clear().map_err(storage)?;
        self.storage_use()
    }

    /// An output that was within its budget is what the model got.
    fn full_output(self: &Arc<Self>, call: EntryId) -> Result<FullOutput> {
        match self.shared.store.call_facts(call)?.and_then(|facts| facts.outcome.saved?.path) {
            Some(path) => Ok(FullOutput::File(path)),
            None => {
                Ok(FullOutput::Text(self.conversation(call.conversation)?.session.model_view(call)?.text))
            }
        }
    }
}

fn unreadable(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::new(
            ErrorCode::NotFound,
            "This output was cleared, or dropped to make room. What the model got is still in its own tab.",
        ),
        _ => storage(format!("Cannot read this output: {error}.")),
    }
}
