//! Keys and scrolling do what the person meant, whatever arrives meanwhile.

use belay_scripted::{Gate, ScriptedModel, reply, say};
use belay_tests::window::{Window, card, key, named};
use belay_tests::{Calls, Scratch, write};
use serde_json::Value;

use super::{TRANSCRIPT, group};

const SCROLLER: &str = "document.querySelector('[aria-label=Transcript]')";
const MESSAGE: &str = "document.querySelector('[aria-label=Message]')";

fn lines(numbers: std::ops::RangeInclusive<u32>) -> String {
    numbers.map(|number| format!("Line {number}.\n\n")).collect()
}

/// No input method runs on the virtual screen, so this sends what one does. Chromium marks the
/// key as composing; WebKit ends the composition first and leaves only the code.
async fn press_while_composing(window: &Window, key: &str) {
    for sign in ["isComposing: true", "keyCode: 229"] {
        let event = format!("new KeyboardEvent('keydown', {{key: '{key}', bubbles: true, {sign}}})");
        window.run(&format!("{MESSAGE}.dispatchEvent({event})")).await;
    }
}

/// Where a line of the reply is on screen, once the view has come to rest.
async fn place_of_line(window: &Window, number: u32) -> Value {
    let script =
        "const line = [...document.querySelectorAll('p')].find((p) => p.textContent === `Line ${number}.`);
        for (let top, still = 0; still < 10; await new Promise(requestAnimationFrame)) {
            const now = line.getBoundingClientRect().top;
            [top, still] = [now, now === top ? still + 1 : 0];
        }
        return line.getBoundingClientRect().top;";
    window.run(&format!("return (async (number) => {{ {script} }})({number})")).await
}

#[tokio::test]
async fn composing_scrolling_and_typing_are_left_alone() {
    let files = Scratch::default();
    let [by_wheel, by_key, at_end, prompt] = [(); 4].map(|()| Gate::new());
    let long_file = lines(1..=1000);
    let model = ScriptedModel::start([
        say(lines(1..=50))
            .stall(&by_wheel)
            .say(lines(51..=100))
            .stall(&by_key)
            .say(lines(101..=150))
            .stall(&at_end)
            .say(lines(151..=300)),
        reply().stall(&prompt).write("long.txt", &long_file),
        write("other.txt", &long_file),
        say("Done."),
    ])
    .await;
    let window = Window::on_project(&files, &model, &[]).await;
    window.resize((800, 600)).await;

    // The Enter that confirms composed text sends nothing, and the Escape that cancels it stops nothing.
    window.run(&format!("{MESSAGE}.focus(); document.execCommand('insertText', false, '修正')")).await;
    press_while_composing(&window, "Enter").await;
    assert_eq!(window.run(&format!("return {MESSAGE}.value")).await, "修正");
    window.keys(key::ENTER).await;
    window.see("Line 50.").await;
    assert_eq!(model.requests()[0].user_text().matches("修正").count(), 1);
    press_while_composing(&window, "Escape").await;

    let is_at_end = format!("{SCROLLER}.scrollHeight - {SCROLLER}.clientHeight - {SCROLLER}.scrollTop < 2");
    for (gate, last_line, by_wheel) in [(&by_wheel, 100, true), (&by_key, 150, false)] {
        window.until(&is_at_end).await;
        window.run(&format!("{SCROLLER}.focus()")).await;
        if by_wheel {
            window.wheel(-400).await
        } else {
            window.keys(key::PAGE_UP).await
        }
        window.find(&named("Jump to latest")).await;
        let place = place_of_line(&window, last_line - 65).await;
        gate.open();
        window.see(&format!("Line {last_line}.")).await;
        assert_eq!(place_of_line(&window, last_line - 65).await, place);
        window.keys(key::END).await;
    }
    at_end.open();
    window.see("Line 300.").await;
    window.until(&is_at_end).await;
    window.find(&named("Send")).await;

    // A prompt that appears in mid-sentence gets none of the keys.
    window.send("write it").await;
    prompt.reached().await;
    window.keys("y").await;
    prompt.open();
    let asking = card("Write", "asking");
    window.see_in(&asking, "Line 1.").await;
    window.keys("es 1 more thing").await;
    assert_eq!(window.run(&format!("return {MESSAGE}.value")).await, "yes 1 more thing");
    window.keys(key::ENTER).await;
    window.see_in(&group("Queued messages"), "yes 1 more thing").await;
    window.scan("tall-prompt").await;
    window.see_in(&asking, "long.txt").await;
    assert!(!files.exists("long.txt"));

    // However long the diff, its buttons are on screen, and the keyboard gets there too.
    let reachable = "[...document.querySelectorAll('article .foot button, textarea')].every((each) => {
        const {x, y, width, height} = each.getBoundingClientRect();
        return each.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    })";
    window.until(reachable).await;
    window.run(&format!("{SCROLLER}.focus()")).await;
    for tabs in 0.. {
        assert!(tabs < 20, "Tab does not reach the prompt");
        if window.run("return document.activeElement.textContent").await == "Allow once" {
            break;
        }
        window.keys(key::TAB).await;
    }
    window.keys(key::ENTER).await;
    window.see_in(&asking, "other.txt").await;
    assert_eq!(files.read("long.txt"), long_file);
    window.press("Take back").await;
    window.press("Deny…").await;
    window.press("Deny").await;
    window.see_in(TRANSCRIPT, "Done.").await;
    assert!(!files.exists("other.txt"));
    window.close().await;
}
