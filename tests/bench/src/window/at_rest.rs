//! Start-up, and what an idle window uses.

use std::time::Duration;

use belay_scripted::ScriptedModel;
use belay_tests::Scratch;
use belay_tests::window::Window;
use tokio::time::sleep;

use super::processes::Processes;
use super::{BELAY, launch};
use crate::print::{print_head, print_row};
use crate::rounds::median;

const PROGRAMS: [&str; 2] = [BELAY, "empty-window"];
const STARTS: usize = 9;

/// Stands in for the program of `~/program`, to note when that starts.
const LAUNCHER: &str = "#!/bin/bash\necho $EPOCHREALTIME > ~/launched\nexec \"$(< ~/program)\" \"$@\"";
/// Each page marks the frame that first shows its message box.
const READY: &str = "performance.getEntriesByName('ready')[0]";

pub async fn measure() {
    let model = ScriptedModel::start([]).await;
    let homes = PROGRAMS.map(|_| Scratch::default());
    let mut starts = [Vec::new(), Vec::new()];
    // In turns, so that a drift of the machine falls on both.
    for _ in 0..STARTS {
        for ((name, scratch), starts) in PROGRAMS.iter().zip(&homes).zip(&mut starts) {
            starts.push(start_millis(name, scratch, &model).await);
        }
    }
    let [own, floor] =
        [idle(PROGRAMS[0], &homes[0], &model).await, idle(PROGRAMS[1], &homes[1], &model).await];
    print_head(["Belay", "An empty Tauri window"]);
    print_row("Ready for typing, ms", starts.map(|starts| median(&starts)));
    print_row("Memory when idle, MB", [Some(own.0), Some(floor.0)]);
    print_row("CPU when idle, % of a core", [Some(own.1), Some(floor.1)]);
}

async fn start_millis(name: &str, scratch: &Scratch, model: &ScriptedModel) -> Option<f64> {
    let launcher = scratch.root.join("launcher");
    scratch.write("../home/program", belay_tests::program(name).as_os_str().as_encoded_bytes());
    scratch.write(&launcher, LAUNCHER);
    std::fs::set_permissions(&launcher, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let window = Window::of_program(launcher, scratch, &model.base_url(), &["--trust"]).await;
    window.until(READY).await;
    let ready = window.run(&format!("return performance.timeOrigin + {READY}.startTime")).await.as_f64();
    window.close().await;
    Some(ready? - scratch.read("../home/launched").trim().parse::<f64>().ok()? * 1000.0)
}

/// Megabytes, and percent of a core.
async fn idle(name: &str, scratch: &Scratch, model: &ScriptedModel) -> (f64, f64) {
    let window = launch(name, scratch, model, "ask").await;
    // A caret blinks in any window.
    window.run("document.activeElement.blur()").await;
    sleep(Duration::from_secs(3)).await;
    let processes = Processes::of(scratch, name);
    let before = processes.cpu_ticks();
    sleep(Duration::from_secs(5)).await;
    let figures = (processes.megabytes(), (processes.cpu_ticks() - before) / 5.0);
    window.close().await;
    figures
}
