//! Streams as particular servers send them.

use belay_scripted::{reply, say};

use super::*;

fn sse(events: &[Value]) -> belay_scripted::Reply {
    let data = events.iter().map(|event| format!(": keep-alive\r\n\r\ndata: {event}\r\n\r\n"));
    reply().raw(data.collect::<String>())
}

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn call_delta(index: Option<u64>, id: &str, name: &str, arguments: impl Into<Value>) -> Value {
    delta(
        json!({"tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": arguments.into()}}]}),
    )
}

#[tokio::test]
async fn chat_calls_are_told_apart_however_they_are_numbered() {
    let (a, b) = (r#"{"a":1}"#, r#"{"b":2}"#);
    for events in [
        vec![call_delta(None, "", "A", a), call_delta(None, "", "B", b)],
        vec![call_delta(Some(0), "x", "A", a), call_delta(Some(0), "y", "B", b)],
        vec![call_delta(Some(0), "x", "A", json!({"a": 1})), call_delta(Some(1), "y", "B", json!({"b": 2}))],
        vec![
            call_delta(Some(0), "x", "A", &a[..3]),
            call_delta(Some(0), "x", "A", &a[3..]),
            call_delta(Some(1), "y", "B", b),
        ],
        vec![
            call_delta(Some(0), "x", "A", &a[..3]),
            call_delta(Some(1), "y", "B", b),
            call_delta(Some(0), "", "", &a[3..]),
        ],
        vec![
            call_delta(Some(0), "x", "A", a),
            call_delta(Some(0), "", "", "}"),
            call_delta(Some(1), "y", "B", b),
        ],
    ] {
        // The script ends these with `stop`, as Gemini does.
        let reply = Talk::new(Api::Chat, [sse(&events)]).await.ask().await.unwrap();
        assert_eq!((outline(&reply), reply.stop), (vec![format!("A {a}"), format!("B {b}")], Stop::ToolUse));
    }
}

#[tokio::test]
async fn chat_echoes_signatures_and_reasoning_details() {
    let signed = json!({"google": {"thought_signature": "sig"}});
    let detail =
        |text, signature| json!({"type": "reasoning.text", "index": 0, "text": text, "signature": signature});
    let events = [
        delta(json!({"reasoning": "one ", "reasoning_details": [detail("one ", "")]})),
        delta(json!({"reasoning": "two", "reasoning_details": [detail("two", "sig")]})),
        delta(
            json!({"tool_calls": [{"id": "c", "extra_content": signed, "function": {"name": "A", "arguments": "{}"}}]}),
        ),
    ];
    let mut talk = Talk::new(Api::Chat, [sse(&events), say("ok")]).await;
    talk.ask().await.unwrap();
    talk.go_on().await.unwrap();
    let sent = &talk.last_body()["messages"][2];
    assert_eq!(sent["reasoning"], "one two");
    assert_eq!(sent["reasoning_details"], json!([detail("one two", "sig")]));
    assert_eq!(sent["tool_calls"][0]["extra_content"], signed);
}

#[tokio::test]
async fn usage_is_the_whole_prompt_on_every_wire() {
    let cache = json!({"cached_tokens": 70, "cache_write_tokens": 20});
    let anthropic = vec![
        json!({"type": "message_start", "message": {"usage":
            {"input_tokens": 10, "cache_read_input_tokens": 70, "cache_creation_input_tokens": 20, "output_tokens": 1}}}),
        json!({"type": "message_delta", "usage": {"input_tokens": null, "output_tokens": 5}}),
        json!({"type": "message_stop"}),
    ];
    let responses = json!({"type": "response.completed",
        "response": {"usage": {"input_tokens": 100, "input_tokens_details": cache, "output_tokens": 5}}});
    let chat = json!({"choices": [{"finish_reason": "stop"}],
        "usage": {"prompt_tokens": 100, "prompt_tokens_details": cache, "completion_tokens": 5}});
    for (api, events) in STREAMING_APIS.into_iter().zip([anthropic, vec![responses], vec![chat]]) {
        let usage = Talk::new(api, [sse(&events).end_early()]).await.ask().await.unwrap().usage;
        assert_eq!(usage, Usage { input: 100, cached: 70, cache_written: 20, output: 5 });
    }
}

#[tokio::test]
async fn anthropic_keeps_hidden_thinking_and_passes_over_unknown_blocks() {
    let start = |index, block| json!({"type": "content_block_start", "index": index, "content_block": block});
    let redacted = json!({"type": "redacted_thinking", "data": "secret"});
    let events = [start(7, redacted.clone()), start(8, json!({"type": "novelty"})), json!({"type": "news"})];
    let mut talk = Talk::new(Api::Anthropic, [sse(&events).think("", "sig").say("hi"), say("ok")]).await;
    talk.ask().await.unwrap();
    talk.go_on().await.unwrap();
    let expected = json!([redacted, {"type": "thinking", "thinking": "", "signature": "sig"}, {"type": "text", "text": "hi"}]);
    assert_eq!(talk.last_body()["messages"][1]["content"], expected);
}

#[tokio::test]
async fn responses_without_positions_are_matched_by_id() {
    let message =
        json!({"type": "message", "id": "m", "phase": "commentary", "content": [{"text": "hi there"}]});
    let call =
        |arguments| json!({"type": "function_call", "call_id": "c", "name": "A", "arguments": arguments});
    let events = [
        json!({"type": "response.output_item.added", "item": {"type": "message", "id": "m"}}),
        json!({"type": "response.output_text.delta", "item_id": "m", "delta": "hi"}),
        json!({"type": "response.output_item.added", "item": call("")}),
        json!({"type": "response.function_call_arguments.delta", "item_id": "c", "delta": "{\"a\""}),
        json!({"type": "response.output_item.done", "item": message}),
        json!({"type": "response.output_item.done", "item": call("{\"a\":1}")}),
    ];
    let mut talk = Talk::new(Api::Responses, [sse(&events), say("ok")]).await;
    assert_eq!(outline(&talk.ask().await.unwrap()), ["say hi there", "A {\"a\":1}"]);
    talk.go_on().await.unwrap();
    assert_eq!(talk.last_body()["input"][1]["phase"], "commentary");
}
