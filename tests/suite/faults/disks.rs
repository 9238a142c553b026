//! Disks that are full or read-only. Each is a real file system, in a namespace of the test's own.

use belay_scripted::{ScriptedModel, say};
use belay_tests::*;

use super::finished;
use crate::assert_holds;

/// Runs `script` with `folder` on a file system of two megabytes. Its `run` is `belay run`.
async fn on_a_tiny_disk(scratch: &Scratch, model: &ScriptedModel, folder: &str, script: &str) -> String {
    let url = model.base_url();
    let prelude = format!(
        r#"belay() {{ "$0" "$@" 2>&1; echo "exit $?"; }}
        run() {{ belay run --provider anthropic --base-url {url} --mode bypass "$@"; }}
        disk="{folder}"; mkdir -p "$disk" && mount -t tmpfs -o size=2m none "$disk" && cd "$PWD" || exit
        fill() {{ cat /dev/zero > "$disk/filler" 2>/dev/null; }}"#
    );
    let mut command = scratch.command("unshare");
    command.args(["--map-root-user", "--mount", "bash", "-c", &format!("{prelude}\n{script}")]);
    command.arg(program("belay"));
    finished(command).await.1
}

#[tokio::test]
async fn a_full_disk_stops_the_turn_with_its_cause_and_the_conversation_goes_on_later() {
    let scratch = Scratch::default();
    scratch.write("a.txt", "one");
    let calls = bash("touch ready; until [ -e filled ]; do sleep 0.05; done").edit("a.txt", "one", "two");
    let model = ScriptedModel::start([calls, say("Going on.")]).await;
    let script = r#"(until [ -e ready ]; do sleep 0.05; done; fill; touch filled) &
        run go; rm "$disk/filler"; run --continue again"#;
    let printed = on_a_tiny_disk(&scratch, &model, "$BELAY_HOME", script).await;

    ["disk has room", "exit 1", "Going on.\nexit 0"].iter().for_each(|part| assert_holds(&printed, part));
    assert_eq!((scratch.read("a.txt").as_str(), model.requests()[1].results().len()), ("one", 2));
}

#[tokio::test]
async fn with_no_room_for_undo_a_file_is_not_changed_until_there_is() {
    let scratch = Scratch::default();
    scratch.write("a.txt", "one");
    let attempt = || [edit("a.txt", "one", "two"), say("Tried.")];
    let model = ScriptedModel::start([attempt(), attempt()].concat()).await;
    let script = r#"fill; run go; rm "$disk/filler"; run --continue again; belay undo"#;
    let printed = on_a_tiny_disk(&scratch, &model, "$BELAY_HOME/undo", script).await;

    assert_holds(&model.requests()[1].results()[0].text, "Not run");
    assert!(!model.requests()[3].results()[0].is_error, "{printed}");
    assert_holds(&printed, "restored");
    assert_eq!(scratch.read("a.txt"), "one");
}

#[tokio::test]
async fn a_save_that_does_not_fit_on_the_projects_disk_leaves_the_file_as_it_was() {
    let (scratch, longer) = (Scratch::default(), "two ".repeat(5000));
    let calls = edit("plain", "one", &longer).edit("linked", "one", &longer);
    let model = ScriptedModel::start([calls, say("Tried.")]).await;
    let script =
        "echo one | tee plain > linked; ln linked twin; fill; run go; echo $(ls -A; cat plain linked)";
    let printed = on_a_tiny_disk(&scratch, &model, "$PWD", script).await;

    let results = model.requests()[1].results();
    assert_eq!(results.iter().filter(|result| result.text.contains("No space left")).count(), 2, "{printed}");
    assert!(printed.ends_with("exit 0\nfiller linked plain twin one one\n"), "{printed}");
}

#[tokio::test]
async fn a_read_only_data_folder_is_named_and_nothing_runs() {
    let (scratch, model) =
        (Scratch::default(), ScriptedModel::start([say("Hello."), bash("touch made")]).await);
    let script = r#"run hello; mount -o remount,ro "$disk" && run go"#;
    let printed = on_a_tiny_disk(&scratch, &model, "$BELAY_HOME", script).await;
    ["Hello.\nexit 0", "Make it writable", "exit 1"].iter().for_each(|part| assert_holds(&printed, part));
    assert!(!scratch.exists("made"));
}
