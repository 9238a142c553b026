mod digest;
mod fuzz;
mod made_up;
mod saving;
mod secrets;
mod terminal;

use std::sync::Arc;

use belay_text::Limit;
use tempfile::TempDir;

use crate::{Caps, Capture, Secrets, Spills};

const LIMIT: Limit = Limit { characters: 30_000, tokens: 100_000, bytes: 400_000 };

/// A scratch folder of saved outputs.
struct Scratch {
    folder: TempDir,
    spills: Spills,
}

impl Scratch {
    fn new() -> Self {
        Self::capped(Caps::default())
    }

    fn capped(caps: Caps) -> Self {
        let folder = TempDir::new().unwrap();
        Self { spills: Spills::new(folder.path().join("outputs"), caps), folder }
    }

    fn capture(&self, limit: Limit, secrets: &[&str]) -> Capture {
        let secrets = Secrets::new(secrets.iter().map(|value| value.to_string()));
        Capture::new(limit, self.spills.file(3, "out-12-0"), Arc::new(secrets))
    }
}
