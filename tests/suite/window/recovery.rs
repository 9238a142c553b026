//! A provider that is down or refuses, and a message that is put right.

use std::net::Ipv4Addr;

use belay_scripted::{ScriptedModel, http_error, say};
use belay_tests::window::{Window, key};
use belay_tests::{Scratch, program};
use serde_json::json;
use tokio::net::{TcpListener, TcpSocket, TcpStream};

use super::TRANSCRIPT;
use crate::assert_holds;

async fn relay(listener: TcpListener, address: String) {
    while let Ok((mut near, _)) = listener.accept().await {
        let mut far = TcpStream::connect(&address).await.unwrap();
        tokio::spawn(async move { tokio::io::copy_bidirectional(&mut near, &mut far).await });
    }
}

#[tokio::test]
async fn the_window_waits_for_a_server_that_is_down_and_retries_when_told() {
    let files = Scratch::default();
    let refusal = json!({"type": "error", "error": {"type": "invalid_request_error", "message": "not now"}});
    let replies = [say("Back again."), http_error(400, refusal, &[]), say("Second try."), say("Reworded.")];
    let model = ScriptedModel::start(replies).await;
    // Until it listens, the port refuses connections.
    let port = TcpSocket::new_v4().unwrap();
    port.bind((Ipv4Addr::LOCALHOST, 0).into()).unwrap();
    let url = format!("http://{}", port.local_addr().unwrap());
    let window = Window::of_program(program("belay-desktop"), &files, &url, &["--trust"]).await;

    window.press("Message").await;
    window.paste_file("log.txt", "pasted words").await;
    window.send("Hello?").await;
    window
        .see_in(&format!("{TRANSCRIPT}//*[@role='status'][contains(., 'is not running')]"), "Trying again")
        .await;
    window.find("//nav//*[@aria-label='Retrying']").await;
    window.scan("waiting").await;
    tokio::spawn(relay(port.listen(16).unwrap(), model.base_url().replace("http://", "")));
    window.see_in(TRANSCRIPT, "Back again.").await;
    window.gone("//*[contains(text(), 'is not running')]").await;

    window.send("More.").await;
    window.see_in("//*[@role='alert']", "not now").await;
    window.scan("failed").await;
    window.press("Retry").await;
    window.see_in(TRANSCRIPT, "Second try.").await;
    model.assert_append_only();

    window.press("Edit message").await;
    window.press("Conversation only").await;
    window.fill("Edited message", "Hi.").await;
    window.scan("editing").await;
    window.keys(key::ENTER).await;
    window.see_in(TRANSCRIPT, "Reworded.").await;
    window.see("2 / 2").await;
    assert_holds(&model.requests()[3].user_text(), "pasted words");
    window.close().await;
}
