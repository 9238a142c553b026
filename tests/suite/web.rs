//! WebFetch, against a loopback server. `127.0.0.1` and `localhost` are two hosts.

use belay_protocol::*;
use belay_scripted::{Reply, call, say};
use belay_tests::*;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpListener;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

use crate::assert_holds;

struct Site {
    port: u16,
    requests: UnboundedReceiver<String>,
}

impl Site {
    async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let (port, (heard, requests)) = (listener.local_addr().unwrap().port(), unbounded_channel());
        tokio::spawn(async move {
            let mut held = Vec::new();
            while let Ok((mut socket, _)) = listener.accept().await {
                let mut request = String::new();
                while !request.ends_with("\r\n\r\n") {
                    request.push(socket.read_u8().await.unwrap().into());
                }
                let moved =
                    |to: &str| format!("HTTP/1.1 302 Found\r\nSet-Cookie: a=b\r\nLocation: {to}\r\n\r\n");
                let response = match request.split(' ').nth(1).unwrap() {
                    "/near" => moved("/far"),
                    "/far" => moved(&format!("http://localhost:{port}/page")),
                    "/page" => "HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\nHello".to_owned(),
                    "/endless" => "HTTP/1.1 200 OK\r\n\r\nA start".to_owned(),
                    _ => String::new(),
                };
                heard.send(request.to_lowercase()).ok();
                socket.write_all(response.as_bytes()).await.ok();
                held.push(socket);
            }
        });
        Self { port, requests }
    }

    fn fetch(&self, before: Reply, path: &str) -> Reply {
        before.call("WebFetch", json!({"url": format!("http://127.0.0.1:{}{path}", self.port)}))
    }
}

#[tokio::test]
async fn each_new_host_asks_and_gets_no_credentials() {
    for (answer, requests, result) in
        [(Answer::Once, 3, "/page]\nHello"), (Answer::Deny { reason: String::new() }, 2, "The user denied")]
    {
        let mut site = Site::start().await;
        let mut run = Scenario::new().model([site.fetch(Reply::default(), "/near"), say("Done.")]).await;
        run.send("go").await;
        for (host, answer, heard) in [("127.0.0.1", Answer::Once, 0), ("localhost", answer, 2)] {
            let (call, prompt) = run.until_asked().await;
            assert_eq!(
                (prompt.rules, site.requests.len()),
                (vec![format!("WebFetch(domain:{host})")], heard)
            );
            run.answer(call, answer).await;
        }
        run.finish().await;
        assert_holds(&run.results(1)[0].text, result);
        assert_eq!(site.requests.len(), requests);
        while let Ok(request) = site.requests.try_recv() {
            assert!(!["cookie", "authorization", "referer", KEY].iter().any(|word| request.contains(word)));
        }
    }
}

#[tokio::test]
async fn a_redirect_does_not_get_past_a_deny_rule() {
    let site = Site::start().await;
    let settings = json!({"permissions": {"deny": ["WebFetch(domain:localhost)"]}});
    let script = [site.fetch(Reply::default(), "/far"), say("Done.")];
    let mut run = Scenario::new().mode(Mode::Bypass).user_settings(settings).model(script).await;
    assert_holds(&run.play().await.results(1)[0].text, "Permission denied");
    assert_eq!(site.requests.len(), 1);
}

#[tokio::test]
async fn stop_ends_stalled_fetches_and_a_sibling_keeps_its_result() {
    let mut site = Site::start().await;
    let calls =
        ["/silent", "/endless", "/page"].iter().fold(Reply::default(), |calls, path| site.fetch(calls, path));
    let mut run = Scenario::new().mode(Mode::Bypass).model([calls]).await;
    run.send("go").await;
    for _ in 0..3 {
        site.requests.recv().await;
    }
    run.until_card(|card| matches!(card.state, CallState::Done { .. }).then_some(())).await;
    run.stop();
    run.finish().await;
    let statuses = Vec::from_iter(run.outcomes().await.iter().map(|(_, outcome)| outcome.status));
    assert_eq!(statuses, [CallStatus::Interrupted, CallStatus::Interrupted, CallStatus::Succeeded]);
}

#[tokio::test]
async fn only_web_addresses_are_fetched() {
    let script = [call("WebFetch", json!({"url": "file:///notes.txt"})), say("Done.")];
    assert_holds(&Scenario::new().model(script).await.play().await.results(1)[0].text, "Only http and https");
}
