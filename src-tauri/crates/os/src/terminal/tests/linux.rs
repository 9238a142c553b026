//! What only Linux tells of a tree of processes, or can do to it.

use std::time::Instant;

use super::*;

impl Run {
    /// The process ids that the script printed before `ready`.
    fn ids(&mut self, count: usize) -> Vec<i32> {
        while self.output.matches("ready\n").count() < count {
            self.next();
        }
        self.output.split_whitespace().filter_map(|word| word.parse().ok()).collect()
    }
}

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < PATIENCE, "{what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn is_alive(id: i32) -> bool {
    // SAFETY: signal 0 only asks.
    unsafe { libc::kill(id, 0) == 0 }
}

/// One child ignores signals; the other also leaves the session, its parent and its environment.
const STUBBORN: &str = r#"stay='trap "" TERM HUP INT; echo $$ ready; exec sleep 300 <&- >&- 2>&-'
    sh -c "$stay" & (setsid env -i /bin/sh -c "$stay" &); wait"#;

#[test]
fn ending_takes_the_whole_tree_and_nothing_else() {
    let (mut run, mut bystander) = (Run::start(STUBBORN), Run::start("echo $$ ready; sleep 300"));
    let (ids, spared) = (run.ids(2), bystander.ids(1)[0]);
    run.terminal.end();
    run.until_closed();
    assert_eq!(ids.into_iter().map(is_alive).collect::<Vec<_>>(), [false, false]);
    assert!(is_alive(spared));
    drop(bystander);
    eventually("dropping ends it", || !is_alive(spared));
}

/// Runs itself again as the app that is killed.
#[test]
fn nothing_outlives_a_killed_app() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    if std::env::var_os("BELAY_TEST_AS_APP").is_some() {
        let mut run = Run::start(STUBBORN);
        println!("\nids {:?}", run.ids(2));
        run.until_closed();
        return;
    }
    let mut app = Command::new(std::env::current_exe().unwrap());
    app.args(["nothing_outlives_a_killed_app", "--nocapture"]).env("BELAY_TEST_AS_APP", "1");
    let mut app = app.stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(app.stdout.take().unwrap()).lines().map(Result::unwrap);
    let line = lines.find(|line| line.starts_with("ids")).unwrap();
    let ids: Vec<i32> = line.split(['[', ',', ' ', ']']).filter_map(|word| word.parse().ok()).collect();
    assert!(ids.len() == 2 && ids.iter().copied().all(is_alive));
    app.kill().unwrap();
    app.wait().unwrap();
    eventually("the tree ends", || !ids.iter().copied().any(is_alive));
}

#[test]
fn tells_sleeping_from_working() {
    let (sleeper, worker) = (Run::start("sleep 300"), Run::start("while :; do :; done"));
    eventually("it works", || {
        let now = worker.terminal.activity();
        now.runnable && !now.sleeping && !now.processor_time.is_zero()
    });
    eventually("it sleeps", || sleeper.terminal.activity().sleeping);
}

#[test]
fn tells_reading_from_other_waiting() {
    let listen = "perl -MIO::Socket -e '$s = IO::Socket::INET->new(Listen => 1, LocalAddr => q(127.0.0.1)); $s->accept'";
    for (script, reading, watching, echo) in [
        ("cat", Reading::Blocked, false, Echo::On),
        ("read a </dev/tty", Reading::Blocked, false, Echo::On),
        ("read -s a", Reading::Blocked, false, Echo::Off),
        ("read -s -n 1 a", Reading::Blocked, false, Echo::UpToProgram),
        ("perl -e 'vec($in, 0, 1) = 1; select $in, undef, undef, 300'", Reading::Listening, false, Echo::On),
        ("sleep 300", Reading::No, false, Echo::On),
        ("sleep 300 | cat", Reading::No, false, Echo::On),
        ("tail -n 0 -f /etc/passwd", Reading::No, true, Echo::On),
        (listen, Reading::No, true, Echo::On),
    ] {
        let run = Run::start(script);
        eventually(script, || {
            let now = run.terminal.activity();
            (now.runnable, now.reading, now.watching, run.terminal.echo()) == (false, reading, watching, echo)
        });
    }
}
