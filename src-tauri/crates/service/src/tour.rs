//! The tour: a scripted model drives the real tools on a scratch copy of a sample project.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use belay_protocol::Tour;
use belay_scripted::{Received, Reply, ScriptedModel, say};
use serde_json::json;

use crate::projects::real_folder;
use crate::{FrontEnd, Result, Service, storage};

const SAMPLE: [(&str, &str); 3] = [
    ("README.md", include_str!("../tour/README.md")),
    ("src/invoice.sh", include_str!("../tour/src/invoice.sh")),
    ("test.sh", include_str!("../tour/test.sh")),
];
const PROMPT: &str = "Invoice totals are sometimes a cent off. Find out why and fix it.";

pub(crate) struct TourStage {
    pub model: ScriptedModel,
    scratch: PathBuf,
}

impl TourStage {
    pub fn remove(&self) {
        std::fs::remove_dir_all(&self.scratch).ok();
    }
}

impl Service {
    pub async fn open_tour(self: &Arc<Self>) -> Result<Tour> {
        let scratch =
            copy_sample().map_err(|error| storage(format!("Cannot copy the sample project: {error}.")))?;
        let path = real_folder(&scratch.join("ledger"))?;
        // In a window the pace lets each stage of a card be seen.
        let pause = (self.front_end == FrontEnd::Window).then_some(Duration::from_millis(8));
        let model = ScriptedModel::answering(move |request| match pause {
            Some(pause) => script(request).paced(pause),
            None => script(request),
        });
        let open = self.add_project(path, true, Some(TourStage { model: model.await, scratch }));
        Ok(Tour { opened: self.opened(&open)?, prompt: PROMPT.to_owned() })
    }
}

fn copy_sample() -> std::io::Result<PathBuf> {
    let scratch = tempfile::Builder::new().prefix("belay-tour-").tempdir()?;
    std::fs::create_dir_all(scratch.path().join("ledger/src"))?;
    for (name, content) in SAMPLE {
        std::fs::write(scratch.path().join("ledger").join(name), content)?;
    }
    Ok(scratch.keep())
}

/// Each step follows from the last result, so the script holds whatever the person answers.
fn script(request: &Received) -> Reply {
    let run_tests =
        |reply: Reply| reply.call("Bash", json!({"command": "bash test.sh", "description": "Run the tests"}));
    let results = request.results();
    match results.as_slice() {
        [] => say("I am a **scripted model**: my words are fixed, but the tools are real. First I will look around.")
            .call("Grep", json!({"pattern": "round", "output_mode": "content"}))
            .call("Glob", json!({"pattern": "**/*.sh"}))
            .call("Read", json!({"file_path": "src/invoice.sh"})),
        [_, _, ..] => run_tests(say("Reading needed no approval. Running the project's code does.")),
        [tests] if tests.text.contains("FAILED") => say(
            "One of 5,001 tests fails. I got a short digest with that line in it; **Open full output** shows the \
             rest.\n\nEach line is rounded before it is added, so the errors add up. I will round once, at the end.",
        )
        .call(
            "Edit",
            json!({
                "file_path": "src/invoice.sh",
                "old_string": "    round \"$line\"\n    sum=$(( sum + result ))\n  done\n  result=$sum",
                "new_string": "    sum=$(( sum + line ))\n  done\n  round \"$sum\"",
            }),
        ),
        [stopped] if stopped.is_error => {
            say("That call did not go through, so I will stop here. Send any message to play the tour again.")
        }
        [tests] if tests.text.contains(" 0 failed") => say(
            "All 5,001 tests pass: `total` now rounds once.\n\nThat is the tour. Every change can be undone, also \
             one made by a command. To work on your own code, set up a model and open a folder.",
        ),
        [_edit] => run_tests(say("Now to verify it.")),
    }
}
