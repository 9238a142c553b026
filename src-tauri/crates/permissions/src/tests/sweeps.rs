//! Searches, and what is remembered of the folders between them.

use std::os::unix::fs::symlink;
use std::process::Command;
use std::time::{Duration, Instant};

use belay_protocol::Verdict;

use super::project::Project;

/// Until then, Belay does not rely on the times of what has just changed.
fn wait_until_remembered(project: &Project) {
    let is_recent = |name: &&str| crate::memo::settled_stamp(&project.path(name)).is_none();
    while cfg!(target_os = "linux") && ["src", "src/deep", ".git/index"].iter().any(is_recent) {
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn a_remembered_folder_or_index_never_hides_a_change() {
    let project = Project::new();
    project.write("src/deep/a.rs", "");
    let policy = project.policy();
    for (command, change, undo) in [
        (
            "grep -r KEY src",
            "touch -r src/deep ../t; touch src/deep/a.key; touch -r ../t src/deep",
            "rm src/deep/a.key",
        ),
        ("rg KEY src", "mkdir src/deep/new; touch src/deep/new/a.pem", "rm -r src/deep/new"),
        ("grep -R KEY src", "ln -sf ../../.env src/deep/a.rs", "rm src/deep/a.rs"),
        ("git log -p", "git add -f .env", "git rm -q --cached .env"),
    ] {
        let check_after = |script: &str, verdict| {
            let mut shell = Command::new("sh");
            shell.args(["-ec", script]).env_clear().envs(&*project.shell.environment);
            assert!(shell.current_dir(&project.places.project).status().unwrap().success());
            assert_eq!(project.run_under(&policy, command).verdict, verdict, "{script}");
        };
        wait_until_remembered(&project);
        check_after(":", Verdict::Allow);
        check_after(change, Verdict::Ask);
        wait_until_remembered(&project);
        check_after(":", Verdict::Ask);
        check_after(undo, Verdict::Allow);
    }
}

#[test]
fn a_search_comes_to_secrets_however_they_are_named_linked_or_picked_out() {
    let project = Project::new();
    symlink("..", project.path("docs/bare/loop")).unwrap();
    project.check("allow grep -R KEY docs \n allow rg --no-ignore-vcs KEY src \n allow rg KEY");
    project.write(".ignore", "!.env\n");
    project.check("ask rg KEY \n ask rg --no-ignore-vcs KEY");
    project.write("logs/example.com:443.key", "");
    project.check("ask grep -r KEY logs \n ask Read logs/example.com:443.key");
    symlink("../logs", project.path("docs/logs")).unwrap();
    project.check("ask grep -R KEY docs \n allow grep -r KEY docs");
    project.write("src/.env b/plain.rs", "");
    project.check("ask grep -rl KEY src | xargs cat");
}

#[test]
fn a_pipe_in_place_of_the_index_is_not_waited_for() {
    let project = Project::new();
    std::fs::remove_file(project.path(".git/index")).unwrap();
    assert!(Command::new("mkfifo").arg(project.path(".git/index")).status().unwrap().success());
    project.check("ask git diff \n ask git ls-files | xargs cat");
}

#[test]
#[ignore = "prints timings"]
fn verdict_time_in_a_large_project() {
    let project = Project::new();
    (0..20_000).for_each(|n| project.write(&format!("src/deep/{}/{}/{n}.rs", n / 2000, n / 100), ""));
    project.git("add .");
    wait_until_remembered(&project);
    for command in ["grep -r KEY src", "rg KEY", "find src -name '*.rs' | xargs wc -l", "git diff"] {
        let policy = project.policy();
        let time = |_| {
            let start = Instant::now();
            assert_eq!(project.run_under(&policy, command).verdict, Verdict::Allow);
            start.elapsed()
        };
        println!("{command}: first {:?}, then {:?}", time(0), (0..5).map(time).min().unwrap());
    }
}
