//! The real window under Xvfb, beside an empty one.

mod at_rest;
mod long_use;
mod processes;
mod under_load;

use belay_scripted::ScriptedModel;
use belay_tests::window::{Window, card, named};
use belay_tests::{Scratch, program};

pub use self::long_use::work_for_hours;
use crate::agents::Agent;
use crate::print::print_head;
use crate::rounds::{LAST_WORDS, PATIENCE, Script, Step};

const BELAY: &str = "belay-desktop";

pub async fn measure() {
    at_rest::measure().await;
    print_head(["Belay"]);
    long_use::open_long_conversations().await;
    under_load::measure().await;
}

async fn launch(name: &str, scratch: &Scratch, model: &ScriptedModel, mode: &str) -> Window {
    let window =
        Window::of_program(program(name), scratch, &model.base_url(), &["--trust", "--mode", mode]).await;
    window.find(&named("Message")).await;
    window
}

/// Plays the steps as one turn, and leaves the window open.
pub async fn play(mode: &str, scratch: &Scratch, steps: &[Step]) -> (Vec<Option<f64>>, Window) {
    let (belay, (end, mut ended)) = (Agent::belay(), tokio::sync::mpsc::unbounded_channel());
    let script = Script::start(&belay, scratch, steps, move || _ = end.send(())).await;
    let window = launch(BELAY, scratch, &script.model, mode).await;
    window.send("go").await;
    // Looking at the page meanwhile would slow it.
    tokio::time::timeout(PATIENCE, ended.recv()).await.ok();
    window.see(LAST_WORDS).await;
    (script.round_millis(), window)
}

/// From the click that confirms the undo of a command to the frame after its dialog has closed.
pub async fn undo(scratch: &Scratch, steps: &[Step]) -> Option<f64> {
    let (_, window) = play("bypass", scratch, steps).await;
    window.press_in(&card("Bash", "succeeded"), "Undo").await;
    let confirm = "[...document.querySelectorAll('dialog button')].find((button) => /^Undo \\d/.test(button.innerText))";
    window.until(confirm).await;
    let took = time_click(&window, confirm, "!document.querySelector('dialog')").await;
    window.close().await;
    took
}

/// From a click on `button` to the frame after `is_done` has become true. Both are JavaScript.
async fn time_click(window: &Window, button: &str, is_done: &str) -> Option<f64> {
    let script = format!(
        "const start = performance.now();
        {button}.click();
        return (async () => {{
            do await new Promise(requestAnimationFrame); while (!({is_done}));
            await new Promise(requestAnimationFrame);
            return performance.now() - start;
        }})()"
    );
    window.run(&script).await.as_f64()
}
