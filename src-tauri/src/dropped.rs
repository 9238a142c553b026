//! Files that are dropped on the window. The system gives their paths, which the page cannot read.

use std::path::Path;

use base64::Engine;
use belay_protocol::Attachment;

/// More than the service takes, so a larger file is not even read.
const MOST_BYTES: u64 = 20_000_000;

pub fn read(path: &Path) -> Result<Attachment, String> {
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let unreadable = |error| format!("{name} cannot be read: {error}.");
    let facts = path.metadata().map_err(unreadable)?;
    if !facts.is_file() || facts.len() > MOST_BYTES {
        return Err(format!("{name} is not a file of at most 20 MB. Name its path in the message."));
    }
    let base64 = base64::engine::general_purpose::STANDARD.encode(std::fs::read(path).map_err(unreadable)?);
    Ok(Attachment { name, base64 })
}
