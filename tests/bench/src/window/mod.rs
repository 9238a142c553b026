//! The real window under Xvfb, beside an empty one.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use belay_scripted::{Received, Reply, ScriptedModel, reply, say};
use belay_tests::window::{Window, card, named};
use belay_tests::{Calls, Scratch, bash, use_programs_in, write};
use tokio::time::sleep;

use crate::rounds::{median, millis};
use crate::tables::{FLOOD, print_head, print_row};
use crate::trees::source_file;

/// Stands in for `belay-desktop`, to note when the program of `~/program` starts and what its id is.
const LAUNCHER: &str = "#!/bin/bash\necho $$ $EPOCHREALTIME > ~/launched\nexec \"$(< ~/program)\" \"$@\"";

/// From each key press to the end of the frame that shows it.
const TIME_KEYS: &str = "window.delays = []; window.timing ||= [addEventListener('keydown', ({timeStamp}) =>
    requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - timeStamp))))]";

/// The time of each frame while the page's longest list is scrolled, 120 pixels a frame.
const TIME_SCROLLING: &str =
    "const list = [...document.querySelectorAll('*')].sort((a, b) => b.scrollHeight - a.scrollHeight)
        .find((element) => /auto|scroll/.test(getComputedStyle(element).overflowY));
    window.delays = [];
    return (async () => { for (let last = performance.now(); delays.length < 200;) {
        list.scrollTop += 120;
        await new Promise(requestAnimationFrame);
        delays.push(performance.now() - last);
        last = performance.now();
    } })()";

struct Launched {
    window: Window,
    process: u32,
    ready_millis: f64,
}

pub async fn measure(programs: &Path) {
    let launcher = Scratch::default();
    launcher.write("belay-desktop", LAUNCHER);
    std::fs::set_permissions(launcher.project.join("belay-desktop"), std::fs::Permissions::from_mode(0o755))
        .unwrap();
    use_programs_in(vec![launcher.project.clone(), programs.to_owned()]);
    let (belay, empty) = (programs.join("belay-desktop"), programs.join("examples/empty-window"));

    let [own, floor] = [at_rest(&belay).await, at_rest(&empty).await];
    print_head(["Belay", "An empty Tauri window"]);
    for (row, label) in
        ["Ready for typing, ms", "Memory when idle, MB", "CPU when idle, % of a core"].iter().enumerate()
    {
        print_row(label, [own[row], floor[row]]);
    }
    print_head(["Belay"]);
    long_conversations(&belay).await;
    under_load(&belay).await;
}

async fn launch(program: &Path, scratch: &Scratch, model: &ScriptedModel, mode: &str) -> Launched {
    scratch.write("../home/program", program.as_os_str().as_encoded_bytes());
    let window = Window::on_project(scratch, model, &["--trust", "--mode", mode]).await;
    window.find(&named("Message")).await;
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap();
    let launched = scratch.read("../home/launched");
    let (process, at) = launched.trim().split_once(' ').unwrap();
    Launched {
        window,
        process: process.parse().unwrap(),
        ready_millis: millis(now) - at.parse::<f64>().unwrap() * 1000.0,
    }
}

async fn at_rest(program: &Path) -> [Option<f64>; 3] {
    let (scratch, model) = (Scratch::default(), ScriptedModel::start([]).await);
    let mut starts = Vec::new();
    for _ in 0..5 {
        let launched = launch(program, &scratch, &model, "ask").await;
        starts.push(Some(launched.ready_millis));
        launched.window.close().await;
    }
    let Launched { window, process, .. } = launch(program, &scratch, &model, "ask").await;
    // The page's first timer only serves WebDriver's screenshots, and a caret blinks in any window.
    window.run("clearInterval(1); document.activeElement.blur()").await;
    sleep(Duration::from_secs(3)).await;
    let before = cpu_ticks(process);
    sleep(Duration::from_secs(5)).await;
    let figures = [median(&starts), Some(megabytes(process)), Some((cpu_ticks(process) - before) / 5.0)];
    window.close().await;
    figures
}

async fn long_conversations(belay: &Path) {
    let scratch = Scratch::default();
    scratch.write("a.rs", source_file(0, 5));
    for (title, calls) in [("Other", 10), ("Short", 100), ("Long", 10_000)] {
        let mut left = calls / 10;
        let model = ScriptedModel::answering(move |request| ten_reads(request, &mut left)).await;
        assert!(scratch.belay_run(&model, &[title]).output().await.unwrap().status.success());
    }
    let model = ScriptedModel::start([]).await;
    let Launched { window, process, .. } = launch(belay, &scratch, &model, "ask").await;
    for (title, label) in [("Short", "100"), ("Long", "10,000")] {
        let mut opens = Vec::new();
        for _ in 0..5 {
            open(&window, "Other").await;
            opens.push(open(&window, title).await);
        }
        print_row(&format!("Opening a conversation of {label} calls, ms"), [median(&opens)]);
    }
    print_row("Memory with that one open, MB", [Some(megabytes(process))]);
    window.close().await;
}

/// Reports a full context now and then, so that compaction keeps the requests small.
fn ten_reads(request: &Received, left: &mut usize) -> Reply {
    if request.tool_names().is_empty() || *left == 0 {
        return say(format!("The end after {} requests.", request.number));
    }
    *left -= 1;
    let reads = (0..10).fold(reply(), |reply, _| reply.read("a.rs"));
    reads.input_tokens(if *left % 20 == 19 { 10_000_000 } else { 1000 })
}

/// From the click to the frame after the conversation's last words appear.
async fn open(window: &Window, title: &str) -> Option<f64> {
    let script = format!(
        "const ending = () => document.body.textContent.match(/The end after \\d+ requests.(?!.*The end after)/s)?.[0];
        const [before, start] = [ending(), performance.now()];
        [...document.querySelectorAll('nav button')].find((button) => button.textContent.trim() === '{title}').click();
        return (async () => {{
            do await new Promise(requestAnimationFrame); while (!ending() || ending() === before);
            await new Promise(requestAnimationFrame);
            return performance.now() - start;
        }})()"
    );
    window.run(&script).await.as_f64()
}

async fn under_load(belay: &Path) {
    let scratch = Scratch::default();
    let prose = "A line with **bold** words and `code` that goes on for a while.\n\n".repeat(2000);
    let script = [
        say(prose).paced(Duration::from_millis(8)),
        bash(&format!("{FLOOD}; {FLOOD}; {FLOOD}")),
        write("new.rs", &source_file(0, 5000)),
    ];
    let model = ScriptedModel::start(script).await;
    let Launched { window, .. } = launch(belay, &scratch, &model, "bypass").await;
    for (label, sign) in
        [("text streams", "//strong".to_owned()), ("a command floods its terminal", card("Bash", "running"))]
    {
        window.send("go").await;
        window.find(&sign).await;
        window.press("Message").await;
        window.run(TIME_KEYS).await;
        for _ in 0..60 {
            window.keys("k").await;
            sleep(Duration::from_millis(70)).await;
        }
        print_row(&format!("A key shows while {label}, p95, ms"), [p95(&window).await]);
        window.press("Stop").await;
        window.gone(&named("Stop")).await;
    }
    window.send("go").await;
    window.find(&card("Write", "succeeded")).await;
    window.see("step_0_1").await;
    window.run(TIME_SCROLLING).await;
    print_row("A frame while a diff of 20,000 lines scrolls, p95, ms", [p95(&window).await]);
    window.close().await;
}

async fn p95(window: &Window) -> Option<f64> {
    window.run("return delays.sort((a, b) => a - b)[Math.floor(delays.length * 0.95)]").await.as_f64()
}

/// The folders in /proc of a process and all under it.
fn family(process: u32) -> Vec<PathBuf> {
    let folder = PathBuf::from(format!("/proc/{process}"));
    let tasks = std::fs::read_dir(folder.join("task")).into_iter().flatten().flatten();
    let children: String =
        tasks.filter_map(|task| std::fs::read_to_string(task.path().join("children")).ok()).collect();
    children.split_whitespace().flat_map(|child| family(child.parse().unwrap())).chain([folder]).collect()
}

/// Proportional set size, which counts shared pages once.
fn megabytes(process: u32) -> f64 {
    let kilobytes = |folder: PathBuf| {
        let summary = std::fs::read_to_string(folder.join("smaps_rollup")).ok()?;
        summary
            .lines()
            .find_map(|line| line.strip_prefix("Pss:"))?
            .split_whitespace()
            .next()?
            .parse::<f64>()
            .ok()
    };
    family(process).into_iter().filter_map(kilobytes).sum::<f64>() / 1024.0
}

/// In hundredths of a second.
fn cpu_ticks(process: u32) -> f64 {
    let ticks = |folder: PathBuf| {
        let status = std::fs::read_to_string(folder.join("stat")).ok()?;
        Some(
            status
                .rsplit_once(')')?
                .1
                .split_whitespace()
                .skip(11)
                .take(2)
                .flat_map(str::parse::<f64>)
                .sum::<f64>(),
        )
    };
    family(process).into_iter().filter_map(ticks).sum()
}
