//! The server's own judgements. Its streams are tested by the clients in `belay-providers`.

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::*;

async fn post(model: &ScriptedModel, messages: Value) -> String {
    post_body(model, "/v1/messages", json!({"messages": messages})).await
}

async fn post_body(model: &ScriptedModel, path: &str, body: Value) -> String {
    let body = body.to_string();
    let mut socket = TcpStream::connect(model.base_url().trim_start_matches("http://")).await.unwrap();
    let request = format!("POST {path} HTTP/1.1\r\ncontent-length: {}\r\n\r\n{body}", body.len());
    socket.write_all(request.as_bytes()).await.unwrap();
    socket.shutdown().await.unwrap();
    let mut answer = String::new();
    socket.read_to_string(&mut answer).await.unwrap();
    answer
}

fn user(content: Value) -> Value {
    json!({"role": "user", "content": content})
}

#[tokio::test]
async fn a_bad_history_is_refused_and_costs_no_reply() {
    let model = ScriptedModel::start([say("fine")]).await;
    let calls =
        json!({"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "T", "input": {}}]});
    let result = json!({"type": "tool_result", "tool_use_id": "a", "content": "no", "is_error": true});
    let text = json!({"type": "text", "text": "hi"});
    let unsigned = json!({"role": "assistant", "content": [{"type": "thinking", "thinking": "hm"}]});
    for (messages, complaint) in [
        (json!([user(json!([{"type": "text", "text": " \n"}]))]), "non-whitespace"),
        (json!([user(json!([]))]), "non-empty"),
        (json!([calls]), "without a result"),
        (json!([calls, user(json!([text, result]))]), "without a result"),
        (json!([calls, user(json!([result, result]))]), "no call is waiting"),
        (json!([calls, user(json!([result])), calls, user(json!([result]))]), "unique"),
        (json!([unsigned]), "signature"),
    ] {
        let answer = post(&model, messages).await;
        assert!(answer.starts_with("HTTP/1.1 400") && answer.contains(complaint), "{answer}");
    }

    assert!(post(&model, json!([calls, user(json!([result, text]))])).await.contains("message_stop"));
    let request = model.requests().pop().unwrap();
    let output = ToolOutput { call_id: "a".into(), text: "no".into(), is_error: true, images: 0 };
    assert_eq!((request.results(), request.user_text()), (vec![output], "hi".into()));
    assert!(request.ended().is_some());
}

#[tokio::test]
#[should_panic(expected = "request 2 does not extend")]
async fn a_moved_cache_marker_is_no_change_but_new_text_is() {
    let model = ScriptedModel::answering(|_| say("ok")).await;
    post(&model, json!([user(json!([{"type": "text", "text": "a", "cache_control": {}}]))])).await;
    post(&model, json!([user(json!([{"type": "text", "text": "a"}])), user(json!("b"))])).await;
    post(&model, json!([user(json!([{"type": "text", "text": "a"}])), user(json!("c"))])).await;
    model.assert_append_only();
}

#[tokio::test]
async fn deferral_done_wrong_is_refused() {
    let model = ScriptedModel::start([]).await;
    let (plain, deferred) = (json!({"name": "T"}), json!({"name": "D", "defer_loading": true}));
    let cached = json!({"name": "D", "defer_loading": true, "cache_control": {}});
    let reference = json!({"type": "tool_reference", "tool_name": "D"});
    let answered = |content: Value| json!([user(json!([{"type": "tool_result", "content": content}]))]);
    let mixed = answered(json!([reference, {"type": "text", "text": "hi"}]));
    let search = json!({"type": "tool_search_call", "call_id": "a", "arguments": {}});
    let found = json!({"type": "tool_search_output", "call_id": "a", "tools": [deferred]});
    for (path, body, complaint) in [
        ("messages", json!({"tools": [deferred]}), "all tools"),
        ("messages", json!({"tools": [plain, deferred, deferred]}), "unique"),
        ("messages", json!({"tools": [plain, cached]}), "cache_control"),
        ("messages", json!({"tools": [plain], "messages": answered(json!([reference]))}), "not found"),
        ("messages", json!({"tools": [plain, deferred], "messages": mixed}), "mixed"),
        ("responses", json!({"input": [search, found]}), "require tools.tool_search"),
        (
            "responses",
            json!({"input": [search, {"type": "function_call_output", "call_id": "a"}]}),
            "another type",
        ),
        ("responses", json!({"input": [search, found, {"type": "function_call", "name": "D"}]}), "namespace"),
        ("chat/completions", json!({"tools": [deferred]}), "defer_loading"),
    ] {
        let answer = post_body(&model, &format!("/v1/{path}"), body).await;
        assert!(answer.starts_with("HTTP/1.1 400") && answer.contains(complaint), "{answer}");
    }
}

#[tokio::test]
async fn requests_that_are_not_kept_are_still_counted() {
    let model = ScriptedModel::answering(|_| say("ok")).await;
    model.keep_only_the_last_request();
    for _ in 0..3 {
        post(&model, json!([user(json!("a"))])).await;
    }
    assert_eq!(Vec::from_iter(model.wait_for_requests(3).await.iter().map(|request| request.number)), [2]);
}
