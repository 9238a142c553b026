//! Typing and scrolling while the window is busy.

use std::time::Duration;

use belay_scripted::{ScriptedModel, say};
use belay_tests::window::{Window, card, named};
use belay_tests::{Scratch, bash, write};
use tokio::time::sleep;

use super::{BELAY, launch};
use crate::print::print_row;
use crate::tables::FLOOD;
use crate::trees::source_file;

pub const PROSE: &str = "A line with **bold** words and `code` that goes on for a while.\n\n";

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

pub async fn measure() {
    let scratch = Scratch::default();
    let script = [
        say(PROSE.repeat(2000)).paced(Duration::from_millis(8)),
        bash(&format!("{FLOOD}; {FLOOD}; {FLOOD}")),
        write("new.rs", &source_file(0, 5000)),
    ];
    let model = ScriptedModel::start(script).await;
    let window = launch(BELAY, &scratch, &model, "bypass").await;
    for (label, sign) in
        [("text streams", "//strong".to_owned()), ("a command floods its terminal", card("Bash", "running"))]
    {
        print_row(&format!("A key shows while {label}, p95, ms"), [key_millis(&window, &sign).await]);
    }
    window.send("go").await;
    window.find(&card("Write", "succeeded")).await;
    window.see("step_0_1").await;
    window.run(TIME_SCROLLING).await;
    print_row("A frame while a diff of 20,000 lines scrolls, p95, ms", [p95(&window).await]);
    window.close().await;
}

/// Starts a turn, types once `sign` shows that it is under way, and stops it.
pub async fn key_millis(window: &Window, sign: &str) -> Option<f64> {
    window.send("go").await;
    window.find(sign).await;
    window.press("Message").await;
    window.run(TIME_KEYS).await;
    for _ in 0..60 {
        window.keys("k").await;
        sleep(Duration::from_millis(70)).await;
    }
    let millis = p95(window).await;
    window.press("Stop").await;
    window.gone(&named("Stop")).await;
    millis
}

async fn p95(window: &Window) -> Option<f64> {
    window.run("return delays.sort((a, b) => a - b)[Math.floor(delays.length * 0.95)]").await.as_f64()
}
