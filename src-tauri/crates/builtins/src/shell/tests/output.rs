use super::*;

#[tokio::test]
async fn the_result_is_the_output_and_any_failure() {
    let rig = Rig::new();
    let long = format!("cat <<'END' | wc -c | tr -d ' '\n{}\nEND", "海".repeat(100_000));
    let progress_bar =
        r#"for i in $(seq 500); do printf '\r\033[K\033[32m%d/500\033[0m' "$i"; done; printf '\nok\n'"#;
    for (command, text, failed) in [
        // The project and the home folder have a quote, spaces and Chinese in their paths.
        ("echo ok", "ok\n", false),
        ("true", "[no output]", false),
        ("echo out; echo err >&2; exit 3", "out\nerr\n[exit 3]", true),
        ("false || exit", "[exit 1]", true),
        ("set -e; false || exit 7", "[exit 7]", true),
        ("\nno-such-program", "bash: line 2: no-such-program: command not found\n[exit 127]", true),
        ("kill -9 $$", "[killed by signal 9]", true),
        ("echo $# ${A_KEY-withheld}; env | grep -c BELAY_ # note", "0 withheld\n0\n[exit 1]", true),
        ("printf 'a\\tb'", "a\tb", false),
        ("echo '2>nul'", "2>nul\n", false),
        (progress_bar, "500/500\nok\n", false),
        (r"printf '\xe6\xb5'; sleep 0.2; printf '\xb7\n'", "海\n", false),
        (&long, "300001\n", false),
    ] {
        let called = rig.run(command).await;
        assert_eq!((called.text.as_str(), called.failed), (text, failed), "{command:.80}");
    }
}

#[tokio::test]
async fn no_pager_or_editor_opens() {
    let rig = Rig::new();
    let set_up =
        "git init -q; git config core.pager less; git config core.editor vi; git config user.name Test
        git config user.email test@example.com; touch a; git add a; git commit -qm a; seq 500 >a";
    check(&rig.run(set_up).await, false, &[]);
    check(&rig.run("git diff").await, false, &["\n+1\n", "\n+250\n", "\n+500\n"]);
    check(&rig.run("git commit --allow-empty").await, true, &["empty commit message", "[exit 1]"]);
}

#[tokio::test]
async fn a_long_output_keeps_its_end() {
    let called = Rig::new().run("printf '%02000000d\\n' 0; echo 'link step failed'; exit 3").await;
    check(&called, true, &["00000", "link step failed", "[exit 3]", "2000018 bytes", "bytes left out"]);
    assert!(called.text.len() <= 30_000);
}

#[tokio::test]
async fn the_card_gets_a_live_terminal() {
    let rig = Rig::new();
    let context = rig.attended();
    let cancel = context.cancel.clone();
    let watch = async {
        assert!(rig.until_card(|card| card.tail.last().is_some_and(|line| line == "海")).await.terminal);
        cancel.cancel();
    };
    tokio::join!(
        rig.run_in(context, r"printf '\033[1ma\n\xe6\xb5'; sleep 0.2; printf '\xb7\n'; sleep 300"),
        watch
    );
    assert_eq!(*rig.bench.card.terminal.borrow(), "\x1b[1ma\r\n海\r\n");
}

#[tokio::test]
async fn bad_input_is_explained() {
    let rig = Rig::new();
    check(&rig.run(" ").await, true, &["empty"]);
    check(&rig.run("echo \0").await, true, &["NUL"]);
    check(&rig.call(json!({ "command": "true", "timeout": 0 })).await, true, &["milliseconds"]);
    check(&rig.call(json!({ "command": "true", "timeout": u64::MAX })).await, false, &[]);
    check(&rig.run(&"#".repeat(20_000_000)).await, true, &["could not be started"]);
    check(&rig.job(json!({ "id": "job-9" })).await, true, &["no job `job-9`"]);
    check(&rig.job(json!({ "id": "job-9", "until": "(" })).await, true, &["regex"]);
}

#[test]
fn a_redirect_to_nul_is_told_from_text() {
    for (command, redirects) in [
        ("echo hi 2>nul", true),
        ("dir > NUL && echo 'done'", true),
        ("echo \"it's\" &>>\"nul\"; true", true),
        ("echo '2>nul'", false),
        (r#"echo "a \" 2>nul ""#, false),
        (r"echo \>nul", false),
        ("echo >null 2>nul.txt >/dev/null", false),
    ] {
        assert_eq!(crate::bash::redirects_to_nul(command), redirects, "{command}");
    }
}

#[test]
fn descriptions_are_short() {
    let rig = Rig::new();
    for (tool, most) in [(&rig.bash, 1000), (&rig.job, 750)] {
        let description = tool.description(&rig.context().offer);
        let size = json!({ "description": description, "input_schema": tool.schema() }).to_string().len();
        assert!(size <= most, "{}: {size}", tool.name());
    }
}

/// Runs commands through `env`, or refuses to.
struct Walls {
    stand: bool,
}

impl Confinement for Walls {
    fn confine(&self, mut launch: Launch) -> std::io::Result<Confined> {
        let program = std::mem::replace(&mut launch.program, "/usr/bin/env".into());
        launch.arguments.splice(..0, ["WALLED=yes".into(), program.into()]);
        self.stand.then(|| Confined { launch, guard: Box::new(()) }).ok_or(std::io::Error::other("no walls"))
    }

    fn explain_failure(&self, output: &str) -> Option<String> {
        Some(format!("walls saw {}", output.trim()))
    }
}

#[tokio::test]
async fn a_confined_command_runs_inside_or_not_at_all() {
    let rig = Rig::new();
    let inside = |stand| Context { confinement: Some(Arc::new(Walls { stand })), ..rig.context() };
    assert_eq!(rig.run_in(inside(true), "echo $WALLED").await.text, "yes\n");
    check(&rig.run_in(inside(true), "echo denied; false").await, true, &["[exit 1]", "walls saw denied"]);
    check(&rig.run_in(inside(false), "touch ran").await, true, &["no walls"]);
    assert!(!rig.bench.project.join("ran").exists());
}
