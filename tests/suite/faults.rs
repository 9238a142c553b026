//! Nothing is lost when the process is killed, the disk fails or a conversation goes on and on.

use std::collections::HashSet;
use std::time::Duration;

use belay_scripted::{Received, Reply, ScriptedModel, say};
use belay_tests::*;
use serde_json::Value;

use crate::assert_holds;

const ROUNDS: usize = 6;

/// `BELAY_SOAK=40` makes each of these tests forty times as long.
fn soak() -> usize {
    std::env::var("BELAY_SOAK").map_or(1, |factor| factor.parse().unwrap())
}

fn version(round: usize) -> String {
    format!("version {round}\n{}", "filler line\n".repeat(20_000))
}

fn busy_turn(request: &Received) -> Reply {
    let round = request.number;
    if round >= ROUNDS || request.user_text().contains("go on") {
        return say("Done.");
    }
    let (old, new) = (format!("version {round}"), format!("version {}", round + 1));
    let calls = say("Working.").read("small.txt").bash(&format!("echo {round} >> log"));
    calls.edit("plain.txt", &old, &new).edit("linked.txt", &old, &new).split_every(64)
}

#[tokio::test]
async fn a_kill_at_any_moment_of_a_turn_or_an_undo_loses_nothing() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut whole_turn = Duration::from_secs(60);
    for case in 0..13 * soak() {
        let scratch = Scratch::default();
        scratch.write("small.txt", "small");
        ["plain.txt", "linked.txt"].iter().for_each(|name| scratch.write(name, version(0)));
        std::fs::hard_link(scratch.project.join("linked.txt"), scratch.root.join("other-name")).unwrap();
        let model = ScriptedModel::answering(busy_turn).await;

        // The first case runs to its end, and so tells over what span to spread the kills.
        let mut child = scratch.belay_run(&model, &["--mode", "bypass", "--json", "start"]).spawn().unwrap();
        let mut out = child.stdout.take().unwrap();
        let printed = tokio::spawn(async move {
            let mut bytes = Vec::new();
            tokio::io::copy(&mut out, &mut bytes).await.unwrap();
            String::from_utf8_lossy(&bytes).into_owned()
        });
        model.wait_for_requests(1).await;
        let started = std::time::Instant::now();
        let delay = if case == 0 { whole_turn } else { whole_turn.mul_f64(random.f64()) };
        tokio::time::timeout(delay, child.wait()).await.ok();
        child.kill().await.unwrap();
        if case == 0 {
            whole_turn = started.elapsed();
        }

        let continued = scratch.belay_run(&model, &["--continue", "go on"]).output().await.unwrap();
        assert!(continued.status.success(), "case {case}: {continued:?}");
        check_history(&model, &printed.await.unwrap(), case);
        let log = if scratch.exists("log") { scratch.read("log") } else { String::new() };
        assert_eq!(
            log.lines().collect::<HashSet<_>>().len(),
            log.lines().count(),
            "case {case}: a call ran twice"
        );
        check_files_are_whole(&scratch, case);

        let mut undo = scratch.belay(&["undo", "--yes"]).spawn().unwrap();
        tokio::time::timeout(whole_turn.mul_f64(random.f64() / 8.0), undo.wait()).await.ok();
        undo.kill().await.unwrap();
        let again = scratch.belay(&["undo", "--yes"]).output().await.unwrap();
        check_files_are_whole(&scratch, case);
        let restored = ["plain.txt", "linked.txt"].map(|name| scratch.read(name) == version(0));
        assert_eq!(restored, [true, true], "case {case}: {again:?}");
    }
}

/// The next request is valid, and has a real result for each call that was shown as finished.
fn check_history(model: &ScriptedModel, printed: &str, case: usize) {
    let events = printed.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
    let done = events.filter(|event| event["entry"]["body"]["card"]["state"]["type"] == "done");
    let shown: HashSet<_> = done.map(|event| event["entry"]["id"].to_string()).collect();

    let requests = model.requests();
    let last = requests.iter().rfind(|request| request.user_text().contains("go on")).unwrap();
    assert_eq!(last.rejection, None, "case {case}");
    let blocks = last.messages().iter().flat_map(|message| message["content"].as_array().unwrap());
    let real = blocks.filter(|block| block["type"] == "tool_result" && block["is_error"] != true).count();
    assert!(real >= shown.len(), "case {case}: {} were shown, {real} kept", shown.len());
}

fn check_files_are_whole(scratch: &Scratch, case: usize) {
    for name in ["plain.txt", "linked.txt"] {
        assert!(
            (0..=ROUNDS).any(|round| scratch.read(name) == version(round)),
            "case {case}: {name} is torn"
        );
    }
    for entry in std::fs::read_dir(&scratch.project).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        assert!(name.ends_with(".txt") || name == "log", "case {case}: {name} was left behind");
    }
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn many_calls_leak_no_descriptor_thread_process_or_memory() {
    use std::sync::{Arc, Mutex, OnceLock};

    let (scratch, rounds) = (Scratch::default(), 50 * soak());
    scratch.write("a.txt", "count 0");
    let (process, samples) = (Arc::new(OnceLock::<u32>::new()), Arc::new(Mutex::new(Vec::new())));
    let (sampled, sample) = (process.clone(), samples.clone());
    let model = ScriptedModel::answering(move |request| {
        let round = request.number;
        if round == 10 || round == rounds {
            sample.lock().unwrap().push(resources_of(*sampled.wait()));
        }
        if round == rounds {
            return say("Done.");
        }
        let (old, new) = (format!("count {round}"), format!("count {}", round + 1));
        read("a.txt").edit("a.txt", &old, &new).bash("date +%N > stamp").bash("true").input_tokens(1000)
    })
    .await;
    let child = scratch.belay_run(&model, &["--mode", "bypass", "go"]).spawn().unwrap();
    process.set(child.id().unwrap()).unwrap();
    assert!(child.wait_with_output().await.unwrap().status.success());

    let samples = samples.lock().unwrap();
    // The conversation itself is held in memory, and is sent whole with each request.
    let allowed = [8, 8, 4, 16_000 + 16 * rounds];
    for (at, name) in ["descriptors", "threads", "children", "kilobytes"].iter().enumerate() {
        assert!(samples[1][at] <= samples[0][at] + allowed[at], "{name}: {samples:?}");
    }
}

#[cfg(target_os = "linux")]
fn resources_of(process: u32) -> [usize; 4] {
    let entries = |folder| std::fs::read_dir(format!("/proc/{process}/{folder}")).unwrap().flatten();
    let children =
        entries("task").filter_map(|task| std::fs::read_to_string(task.path().join("children")).ok());
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let memory = status.lines().find_map(|line| line.strip_prefix("RssAnon:")).unwrap();
    [
        entries("fd").count(),
        entries("task").count(),
        children.map(|ids| ids.split_whitespace().count()).sum(),
        memory.split_whitespace().next().unwrap().parse().unwrap(),
    ]
}

/// Runs `script` with the data folder on a file system of two megabytes.
#[cfg(target_os = "linux")]
async fn on_a_tiny_disk(scratch: &Scratch, model: &ScriptedModel, script: &str) -> String {
    std::fs::create_dir(&scratch.data).unwrap();
    let run = format!(
        "run() {{ \"$0\" run --provider anthropic --base-url {} --mode bypass \"$@\" 2>&1; echo \"exit $?\"; }}",
        model.base_url()
    );
    let script = format!("{run}; mount -t tmpfs -o size=2m none \"$BELAY_HOME\" && {script}");
    let mut command = scratch.command("unshare");
    let output =
        command.args(["--map-root-user", "--mount", "bash", "-c", &script]).arg(program("belay")).output();
    String::from_utf8(output.await.unwrap().stdout).unwrap()
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_full_disk_stops_the_turn_with_its_cause_and_the_conversation_goes_on_later() {
    let scratch = Scratch::default();
    scratch.write("a.txt", "one");
    let calls = bash("touch ready; until [ -e filled ]; do sleep 0.05; done").edit("a.txt", "one", "two");
    let model = ScriptedModel::start([calls, say("Going on.")]).await;
    let fill =
        r#"until [ -e ready ]; do sleep 0.05; done; cat /dev/zero > "$BELAY_HOME/filler"; touch filled"#;
    let script = format!(r#"{{ ({fill}) & run go; rm "$BELAY_HOME/filler"; run --continue again; }}"#);
    let printed = on_a_tiny_disk(&scratch, &model, &script).await;

    ["disk has room", "exit 1", "Going on.\nexit 0"].iter().for_each(|part| assert_holds(&printed, part));
    assert_eq!((scratch.read("a.txt").as_str(), model.requests()[1].results().len()), ("one", 2));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_read_only_data_folder_is_named_and_nothing_runs() {
    let (scratch, model) =
        (Scratch::default(), ScriptedModel::start([say("Hello."), bash("touch made")]).await);
    let script = "run hello; mount -o remount,ro \"$BELAY_HOME\" && run go";
    let printed = on_a_tiny_disk(&scratch, &model, script).await;
    ["writable", "exit 1"].iter().for_each(|part| assert_holds(&printed, part));
    assert!(!scratch.exists("made"));
}
