//! A machine on which nothing is set up.

use belay_scripted::{ScriptedModel, call, http_error, say};
use belay_tests::window::{Window, card, named};
use belay_tests::{KEY, Scratch};
use serde_json::json;

use super::{DIALOG, TRANSCRIPT};

#[tokio::test]
async fn the_tour_plays_and_then_a_provider_is_set_up() {
    let files = Scratch::default();
    let refusal = json!({"type": "error", "error": {"type": "authentication_error", "message": "bad key"}});
    let model = ScriptedModel::start([
        http_error(401, refusal, &[]),
        call("confirm", json!({"word": "ready"})),
        say("Hello."),
    ])
    .await;
    let window = Window::open(&files, &[]).await;
    window.find(&named("Set up a model")).await;
    window.scan("first").await;

    window.press("Take the tour").await;
    window.see("This is the tour.").await;
    for (asks, ends) in [("Bash", "failed"), ("Edit", "succeeded"), ("Bash", "succeeded")] {
        window.press_in(&card(asks, "asking"), "Allow once").await;
        window.find(&card(asks, ends)).await;
    }
    window.see("That is the tour.").await;
    window.scan("tour").await;
    window.close().await;

    let window = Window::open(&files, &[&files.project.to_string_lossy()]).await;
    window.press("Set up a model").await;
    window.press("Advanced").await;
    window.fill("Base URL", &model.base_url()).await;
    window.fill("API key", "wrong").await;
    window.press("Test and save").await;
    window.see_in(&format!("{DIALOG}//*[@role='alert']"), "key").await;
    window.scan("set-up-refused").await;
    window.fill("API key", KEY).await;
    window.press("Test and save").await;
    window.see("called a tool correctly").await;
    window.see("The key will be used until Belay quits.").await;
    window.scan("set-up").await;
    window.press("Done").await;

    window.send("hi").await;
    window.see_in(TRANSCRIPT, "Hello.").await;
    assert_eq!(model.requests()[2].header("x-api-key"), Some(KEY));
    window.press("Settings").await;
    window.see("Saved outputs").await;
    window.scan("settings").await;
    window.close().await;
    assert!(!files.stored_bytes().contains(KEY));
}
