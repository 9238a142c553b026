//! The server's own judgements. Its streams are tested by the clients in `belay-providers`.

use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::*;

async fn post(model: &ScriptedModel, messages: Value) -> String {
    let body = json!({"messages": messages}).to_string();
    let mut socket = TcpStream::connect(model.base_url().trim_start_matches("http://")).await.unwrap();
    let request = format!("POST /v1/messages HTTP/1.1\r\ncontent-length: {}\r\n\r\n{body}", body.len());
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
