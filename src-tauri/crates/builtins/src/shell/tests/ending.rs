use super::*;

const STUBBORN: &str = r#"sh -c 'trap "" TERM HUP; echo $$ > kid.pid; echo ready; exec sleep 300' & wait"#;

fn kid_is_alive(bench: &Bench) -> bool {
    let id = String::from_utf8(bench.read("kid.pid")).unwrap();
    let ask = std::process::Command::new("sh").args(["-c", "kill -0 $0", id.trim()]).output();
    ask.unwrap().status.success()
}

#[tokio::test]
async fn a_timeout_ends_the_tree_and_spares_jobs() {
    let rig = Rig::new();
    rig.call(json!({ "command": "sleep 300", "run_in_background": true, "timeout": 1 })).await;
    let called = rig.call(json!({ "command": STUBBORN, "timeout": 2000 })).await;
    check(&called, true, &["ready\n", "Timed out after 2s and was stopped"]);
    assert!(!kid_is_alive(&rig.bench));
    check(&rig.job(json!({ "id": "job-1" })).await, false, &["job-1: running"]);
}

#[tokio::test]
async fn stop_ends_the_tree_and_spares_jobs() {
    let rig = Rig::new();
    rig.start("sleep 300").await;
    let context = rig.context();
    let cancel = context.cancel.clone();
    let (called, ()) = tokio::join!(rig.run_in(context, STUBBORN), async {
        rig.until_card(|card| card.tail == ["ready"]).await;
        cancel.cancel();
    });
    check(&called, true, &["ready\n", "Interrupted"]);
    assert!(!kid_is_alive(&rig.bench) && rig.shell.jobs()[0].running);
}

#[tokio::test]
async fn quitting_ends_jobs() {
    for gracefully in [true, false] {
        let rig = Rig::new();
        rig.start(STUBBORN).await;
        rig.until_jobs(|jobs| jobs[0].tail == ["ready"]).await;
        assert!(kid_is_alive(&rig.bench));
        if gracefully {
            rig.shell.end().await;
            assert!(!kid_is_alive(&rig.bench));
        }
        drop((rig.shell, rig.bash, rig.job));
        eventually(|| !kid_is_alive(&rig.bench)).await;
    }
}

#[tokio::test]
async fn an_abandoned_call_ends_its_command() {
    let rig = Rig::new();
    tokio::select! {
        called = rig.run(STUBBORN) => panic!("{called:?}"),
        _ = rig.until_card(|card| card.tail == ["ready"]) => {}
    }
    eventually(|| !kid_is_alive(&rig.bench)).await;
}

#[tokio::test]
async fn a_rehearsal_leaves_nothing_behind() {
    let rig = Rig::new();
    let context = Context { manner: Manner::Rehearsal, ..rig.context() };
    check(&rig.run_in(context, "sleep 300 & echo $! > kid.pid").await, false, &["was stopped"]);
    assert!(!kid_is_alive(&rig.bench) && rig.shell.jobs().is_empty());
}

/// Runs itself again, alone in a process, so that other tests do not change the counts.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn finished_commands_leak_nothing() {
    let Some(temp) = std::env::var_os("BELAY_TEST_ALONE") else {
        let bench = Bench::new();
        let mut alone = std::process::Command::new(std::env::current_exe().unwrap());
        alone.arg("finished_commands_leak_nothing").env("BELAY_TEST_ALONE", &bench.project);
        let output = alone.env("TMPDIR", &bench.project).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        return assert!(printed.contains("1 passed"), "{printed}");
    };
    let entries =
        |folder: &std::ffi::OsStr| std::fs::read_dir(folder).unwrap().flatten().map(|entry| entry.path());
    let counts = || {
        let threads = || entries("/proc/self/task".as_ref());
        let children = threads().filter_map(|thread| std::fs::read(thread.join("children")).ok()).flatten();
        [
            entries("/proc/self/fd".as_ref()).count(),
            threads().count(),
            children.count(),
            entries(&temp).count(),
        ]
    };
    let rig = Rig::new();
    let before = counts();
    for _ in 0..600 {
        check(&rig.run("true").await, false, &[]);
    }
    for _ in 0..60 {
        rig.start("echo done").await;
        rig.until_jobs(|jobs| jobs.iter().all(|job| !job.running)).await;
    }
    // The temporary folder has a quote in its path, too.
    rig.run("export KEPT=yes").await;
    assert_eq!(rig.run("echo $KEPT").await.text, "yes\n");
    eventually(|| counts().iter().zip(before).all(|(&now, before)| now <= before)).await;
    assert!(rig.shell.jobs().len() < 60);
}
