//! A project folder that goes away, or that two processes work in at once.

use belay_protocol::*;
use belay_scripted::{Gate, Received, ScriptedModel, say};
use belay_seeded::soak;
use belay_tests::*;

use super::{assert_ends, finished};
use crate::assert_holds;

#[tokio::test]
async fn a_folder_that_is_moved_or_deleted_in_mid_turn_stops_the_turn_and_is_not_made_anew() {
    for moved in [true, false] {
        let gate = Gate::new();
        let script = [
            edit("a.txt", "one", "two"),
            write("new/b.txt", "b").bash("mkdir -p $PWD/c").stall(&gate),
            write("d.txt", "d"),
            say("Done."),
        ];
        let mut run = Scenario::new().mode(Mode::Bypass).file("a.txt", "one").model(script).await;
        let (project, elsewhere) = (run.files().project.clone(), run.files().root.join("elsewhere"));
        run.send("go").await;
        gate.reached().await;
        if moved { std::fs::rename(&project, &elsewhere) } else { std::fs::remove_dir_all(&project) }
            .unwrap();
        gate.open();

        assert_holds(&run.finish_answering(None).await.unwrap_err().message, "moved or deleted");
        assert!(!project.exists() && !elsewhere.join("new").exists());

        if moved { std::fs::rename(&elsewhere, &project) } else { std::fs::create_dir(&project) }.unwrap();
        run.play().await;
        assert_eq!(run.files().read("d.txt"), "d");
        assert!(run.results(2).iter().all(|result| result.is_error));
        run.model.assert_append_only();
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_command_that_deletes_the_whole_project_can_be_undone() {
    let scenario = Scenario::new().mode(Mode::Bypass).file("a.txt", "one").file("src/b.txt", "two");
    let mut run = scenario.model([bash("rm -r \"$PWD\"")]).await;
    run.send("go").await;
    assert_holds(&run.finish_answering(Some(Answer::Once)).await.unwrap_err().message, "moved or deleted");

    std::fs::create_dir(&run.files().project).unwrap();
    assert_ends(&finished(run.files().belay(&["undo", "--yes"])).await, 0, "restored");
    assert_eq!([run.files().read("a.txt"), run.files().read("src/b.txt")], ["one", "two"]);
}

/// Counts up on its own line of a file that both share.
async fn counting(name: &'static str, rounds: usize, start: Gate) -> ScriptedModel {
    let script = move |request: &Received| {
        let round = request.number;
        let count = |by: usize| format!("{name} {}\n", round + by);
        if round < rounds { edit("shared.txt", &count(0), &count(1)).stall(&start) } else { say("Done.") }
    };
    ScriptedModel::answering(script).await
}

#[tokio::test(flavor = "multi_thread", worker_threads = 2)]
async fn the_window_and_the_command_line_edit_one_file_at_once_and_lose_nothing() {
    let (rounds, gates) = (20 * soak(), [Gate::new(), Gate::new()]);
    let shared =
        |window, terminal| format!("window {window}\n{}terminal {terminal}\n", "filler\n".repeat(5000));
    let scenario = Scenario::new().mode(Mode::Edits).file("shared.txt", shared(0, 0));
    let mut run = scenario.talking_to(counting("window", rounds, gates[0].clone()).await);
    let other_model = counting("terminal", rounds, gates[1].clone()).await;

    let other = tokio::spawn(finished(run.files().belay_run(&other_model, &["--mode", "edits", "count"])));
    run.send("count").await;
    for gate in &gates {
        gate.reached().await;
    }
    gates.iter().for_each(Gate::open);
    run.finish().await;
    assert_ends(&other.await.unwrap(), 0, "Done.");

    let text = run.files().read("shared.txt");
    assert!(text == shared(rounds, rounds), "{:?}", text.replace("filler\n", ""));
    assert_eq!(ask!(run, OpenProject { folder: run.project.clone() }).conversations.len(), 2);
}

#[tokio::test]
async fn the_window_goes_on_from_what_the_command_line_added_and_undid() {
    let script = [say("First."), edit("a.txt", "one", "two"), say("Second."), say("Third.")];
    let mut run = Scenario::new().file("a.txt", "one").model(script).await;
    run.play().await;
    let continued = run.files().belay_run(&run.model, &["--continue", "--mode", "edits", "change it"]);
    assert_ends(&finished(continued).await, 0, "Second.");
    assert_ends(&finished(run.files().belay(&["undo"])).await, 0, "restored");

    assert_holds(&run.play().await.model.requests()[3].user_text(), "undid");
    assert_holds(&format!("{:?}", run.entries().await), "Second.");
    run.model.assert_append_only();
}
