//! The Tools page and the context inspector.

use belay_scripted::{ScriptedModel, say};
use belay_tests::window::{Window, card, named};
use belay_tests::{Scratch, read};
use serde_json::Value;

use super::{PANEL, TRANSCRIPT, group, unfold};
use crate::assert_holds;

#[tokio::test]
async fn tools_are_tried_and_switched_and_the_context_is_inspected_and_compacted() {
    let files = Scratch::default();
    files.write("AGENTS.md", "Keep to British spelling.");
    files.write("notes.txt", "first\nsecond\nthird\n");
    let model = ScriptedModel::start([
        read("notes.txt"),
        say("Three lines."),
        say("We read **the notes**."),
        say("Yes."),
    ])
    .await;
    let window = Window::on_project(&files, &model, &["--trust"]).await;

    window.press("Tools").await;
    window.press("Offer Glob to the model").await;
    window.see_in(&group("Glob"), "Left out").await;
    window.scan("tools").await;
    window.fill("Search by name or description", "write").await;
    window.gone(&group("Glob")).await;
    unfold(&window, "Write").await;
    unfold(&window, "Try it").await;
    window.fill("file_path", "by-hand.txt").await;
    window.fill("content", "typed").await;
    window.press("Run").await;
    window.press_in(&card("Write", "asking"), "Allow once").await;
    window.find(&card("Write", "succeeded")).await;
    assert_eq!(files.read("by-hand.txt"), "typed");
    window.scan("tool-run").await;

    window.press("New conversation").await;
    window.send("Read the notes.").await;
    window.see_in(TRANSCRIPT, "Three lines.").await;
    let first = &model.requests()[0];
    assert!(first.tool_names().contains(&"Grep") && !first.tool_names().contains(&"Glob"));
    window.click(&format!("{}//*[@aria-expanded]", card("Read", "succeeded"))).await;
    window.see("The request that made this call").await;

    window.find(&named("Send")).await;
    window.press("Inspect the context").await;
    unfold(&window, "Instructions").await;
    unfold(&window, "Instruction files").await;
    window.see_in(PANEL, "Keep to British spelling.").await;
    unfold(&window, "Tool results").await;
    window.see_in(&group("Tool results"), "notes.txt").await;
    unfold(&window, "The exact request").await;
    window.see_in(&group("The exact request"), "Three lines.").await;
    let shown = window
        .run("return document.querySelector('[aria-label=\"The exact request\"] pre').textContent")
        .await;
    let shown: Value = serde_json::from_str(shown.as_str().unwrap()).unwrap();
    assert_eq!((&shown["system"], &shown["tools"]), (&first.body["system"], &first.body["tools"]));
    window.scan("context").await;

    window.press("Compact").await;
    window.press("Compacted into a summary").await;
    window.see_in(&format!("{TRANSCRIPT}//strong"), "the notes").await;
    window.gone(&group("Tool results")).await;
    window.scan("compacted").await;
    window.find(&named("Send")).await;
    window.send("Ready?").await;
    window.see_in(TRANSCRIPT, "Yes.").await;
    assert_holds(&model.requests()[3].body["messages"].to_string(), "We read **the notes**.");
    window.close().await;
}
