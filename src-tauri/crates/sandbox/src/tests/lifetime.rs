use std::process::Stdio;
use std::time::Duration;

use super::*;

const APP_PROJECT: &str = "BELAY_TEST_APP_PROJECT";

fn wait_until(what: &str, holds: impl Fn() -> bool) {
    let held = (0..1500).any(|_| {
        std::thread::sleep(Duration::from_millis(20));
        holds()
    });
    assert!(held, "{what}");
}

fn is_running(mark: &str) -> bool {
    let mut commands =
        fs::read_dir("/proc").unwrap().filter_map(|p| fs::read(p.ok()?.path().join("cmdline")).ok());
    commands.any(|command| String::from_utf8_lossy(&command).contains(mark))
}

/// Starts a process that leaves the terminal, and waits until it has.
fn detach(mark: &str) -> String {
    format!("read < <(setsid bash -c 'echo; sleep 120; true' {mark} 2>&- <&-)")
}

#[test]
fn what_a_command_leaves_running_ends_with_it() {
    let world = World::new();
    let mark = format!("{}-left", world.project.display());
    let mut running = world.start(&detach(&mark));
    assert!(running.child.wait().unwrap().success());
    wait_until("the process ends", || !is_running(&mark));
}

#[test]
fn a_command_outlives_the_thread_that_started_it() {
    let world = World::new();
    let mut running = std::thread::scope(|scope| {
        let start = || {
            let mut running = world.start("echo ready; read");
            running.line();
            running
        };
        scope.spawn(start).join().unwrap()
    });
    world.works("true");
    running.answer("");
    assert!(running.finish().0);
}

/// The test starts itself a second time to play the app.
#[test]
fn a_killed_app_leaves_nothing_behind() {
    if let Ok(project) = std::env::var(APP_PROJECT) {
        let mut world = World::new();
        fs::remove_dir_all(world.root.path()).unwrap();
        world.project = project.clone().into();
        let site = Site {
            project: project.clone().into(),
            home: project.clone().into(),
            private: vec![],
            readable: vec![],
        };
        world.sandbox = Sandbox::new(site);
        let mut running = world.start(&format!("{}; echo ready; sleep 120", detach(&project)));
        running.line();
        let outer = world.walls().confine(world.launch("")).unwrap().launch;
        eprintln!("{}", Path::new(&outer.arguments[3]).parent().unwrap().display());
        running.finish();
        return;
    }
    let world = World::new();
    world.outside("git init -q");
    let before = world.listing();
    let mut app = Command::new(std::env::current_exe().unwrap());
    app.args(["a_killed_app", "--nocapture"]).env(APP_PROJECT, &world.project);
    let mut app = app.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let run_folder = BufReader::new(app.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let project = world.project.to_str().unwrap();
    assert!(
        Path::new(&run_folder).exists() && is_running(project) && world.listing() != before,
        "{run_folder}"
    );
    app.kill().unwrap();
    app.wait().unwrap();
    wait_until("the processes end", || !is_running(project) && !is_running(&run_folder));
    // A process shows no command line while it starts its next program.
    wait_until("its folder is removed", || !Path::new(&run_folder).exists());
    assert_eq!(world.listing(), before);
}
