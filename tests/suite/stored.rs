//! What an earlier version stored opens whole. Each folder in tests/data was written by one.

use std::path::{Path, PathBuf};

use belay_protocol::*;
use belay_scripted::{call, reply, say};
use belay_tests::*;
use serde_json::json;

use crate::assert_holds;

fn versions() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("data")
}

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

#[tokio::test]
async fn every_released_format_opens() {
    for version in std::fs::read_dir(versions()).unwrap().map(|entry| entry.unwrap().path()) {
        let with_file = |scenario: Scenario, file: PathBuf| {
            let name = Path::new("../data").join(file.strip_prefix(&version).unwrap());
            scenario.file(name.to_str().unwrap(), std::fs::read(file).unwrap())
        };
        let mut run = files_in(&version).into_iter().fold(Scenario::new(), with_file).model([]).await;
        run.conversation = 1;

        let shown = format!("{:?}", run.entries().await);
        for part in ["Fix it", "a thought", "exit 3", "Subagent", "Undone", "The summary.", "On a new branch"]
        {
            assert_holds(&shown, part);
        }
        let edit = run.outcomes().await[1].0;
        let diff = ask!(
            run,
            ReadDiff {
                source: ChangeSource::Call { call: edit },
                path: "a.txt".into(),
                first_row: 0,
                count: 9
            }
        );
        assert_eq!(Vec::from_iter(diff.rows.iter().map(|row| row.spans[0].text.as_str())), ["one", "two"]);
        assert_holds(&ask!(run, ReadModelView { call: edit }).input, "old_string");
        assert_holds(&ask!(run, ReadContext { conversation: 1 }).request, "The summary.");
    }
}

#[tokio::test]
#[ignore = "writes tests/data/new; run it when the stored format changes, and name the folder"]
async fn write_a_data_folder() {
    let script = [
        reply()
            .think("a thought", "signature")
            .read("a.txt")
            .edit("a.txt", "one", "two")
            .bash("seq 9000; rm b.txt; exit 3"),
        call("Agent", json!({"prompt": "Look", "description": "Look"})),
        say("Looked."),
        say("Done."),
        say("The summary."),
        say("On the old branch."),
        say("On a new branch."),
    ];
    let mut run =
        Scenario::new().mode(Mode::Bypass).file("a.txt", "one\n").file("b.txt", "b").model(script).await;
    run.send("Fix it").await;
    run.finish().await;
    let scope = UndoScope::Call { call: run.outcomes().await[2].0 };
    let files = ask!(run, PlanUndo { scope: scope.clone() }).files;
    ask!(run, Undo { scope, files });
    ask!(run, Compact { conversation: run.conversation });
    run.finish().await;
    let entries = run.play().await.entries().await;
    let replacing = Some(entries[entries.len() - 2].id);
    ask!(run, Send { conversation: run.conversation, text: "Instead".into(), replacing, attachments: None });
    run.finish().await;
    run.service.shut_down().await;

    // Written by SQLite itself, so that each is one small file with no log beside it.
    for database in ["database/belay.db", "undo/undo.db"] {
        let copy = versions().join("new").join(database);
        std::fs::create_dir_all(copy.parent().unwrap()).unwrap();
        let connection = rusqlite::Connection::open(run.files().data.join(database)).unwrap();
        connection.execute("VACUUM INTO ?1", [copy.to_str().unwrap()]).unwrap();
    }
}
