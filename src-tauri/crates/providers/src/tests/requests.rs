//! What goes out.

use belay_protocol::message::{Assistant, Origin};
use belay_scripted::{call, reply, say};

use super::*;

#[tokio::test]
async fn each_request_extends_the_one_before() {
    for api in APIS {
        for text_tools in [false, true] {
            let script = [
                reply()
                    .think("plan", "sig")
                    .say("")
                    .call("Read", json!({"a": 1}))
                    .call("Read", json!({"a": 2})),
                say(" \n").call("Read", json!({})),
                reply(),
                reply().partial_think("unsigned").stop_reason("max_tokens"),
                say("done"),
                say("again"),
            ];
            let mut talk =
                Talk::with(provider_of(api), "model", json!({"textTools": text_tools}), script).await;
            talk.messages.extend([user(" "), user("and more")]);
            talk.ask().await.unwrap();
            for _ in 0..5 {
                talk.go_on().await.unwrap();
            }
            talk.server.assert_append_only();
            assert!(!talk.last_body().to_string().contains("unsigned"));
            assert_eq!(talk.server.other_paths(), [""; 0]);
        }
    }
}

#[tokio::test]
async fn thinking_goes_back_intact_and_in_place() {
    let thought = " two  spaces \n";
    let script = || {
        [reply().think(thought, "sig").say("Reading.").call_with_id("c1", "Read", json!({"a": 1})), say("ok")]
    };
    let anthropic = json!([{"role": "assistant", "content": [
        {"type": "thinking", "thinking": thought, "signature": "sig"},
        {"type": "text", "text": "Reading."},
        {"type": "tool_use", "id": "c1", "name": "Read", "input": {"a": 1}},
    ]}]);
    let responses = json!([
        {"type": "reasoning", "id": "rs_0_0", "summary": [{"type": "summary_text", "text": thought}], "encrypted_content": "sig"},
        {"type": "message", "id": "msg_0_1", "status": "completed", "role": "assistant",
            "content": [{"type": "output_text", "text": "Reading.", "annotations": []}]},
        {"type": "function_call", "id": "fc_0_2", "status": "completed", "call_id": "c1", "name": "Read", "arguments": "{\"a\":1}"},
    ]);
    let chat = json!([{"role": "assistant", "content": "Reading.", "reasoning_content": thought,
        "tool_calls": [{"type": "function", "id": "c1", "function": {"name": "Read", "arguments": "{\"a\":1}"}}]}]);
    let ollama = json!([{"role": "assistant", "content": "Reading.", "thinking": thought,
        "tool_calls": [{"id": "c1", "function": {"name": "Read", "arguments": {"a": 1}}}]}]);
    for (api, expected) in APIS.into_iter().zip([anthropic, responses, chat, ollama]) {
        let mut talk = Talk::new(api, script()).await;
        talk.ask().await.unwrap();
        talk.go_on().await.unwrap();
        let requests = talk.server.requests();
        let added = &requests[1].messages()[requests[0].messages().len()..];
        assert_eq!(json!(added[..added.len() - 1]), expected);
    }
}

#[tokio::test]
async fn a_history_from_another_provider_is_valid_and_keeps_its_secrets() {
    for (from, to) in
        APIS.into_iter().flat_map(|from| APIS.map(|to| (from, to))).filter(|(from, to)| from != to)
    {
        let mut first = Talk::new(from, [reply().think("private", "private").call("Read", json!({}))]).await;
        first.ask().await.unwrap();
        let mut second = Talk { messages: first.messages, ..Talk::new(to, [say("ok")]).await };
        second.go_on().await.unwrap();
        assert!(!second.last_body().to_string().contains("private"));
        assert_eq!(second.server.requests()[0].results()[0].text, "done");
    }
}

#[tokio::test]
async fn results_carry_errors_and_images_on_every_wire() {
    for api in APIS {
        for images in [true, false] {
            let script = [call("Read", json!({})).call("Read", json!({})).call("Read", json!({})), say("ok")];
            let settings = json!({"models": {"model": {"images": images}}});
            let mut talk = Talk::with(provider_of(api), "model", settings, script).await;
            let reply = talk.ask().await.unwrap();
            let calls = calls(&reply.message.blocks);
            let results = vec![
                ToolResult { is_error: true, ..result(&calls[0].id, vec![text("No such file")]) },
                result(&calls[1].id, vec![text("")]),
                result(&calls[2].id, vec![text("A logo"), image()]),
            ];
            talk.messages.extend([Message::Results { results }, user("a note")]);
            talk.ask().await.unwrap();

            let results = talk.server.requests()[1].results();
            let seen: Vec<_> =
                results.iter().map(|result| (&*result.text, result.is_error, result.images)).collect();
            let last = match images {
                true => ("A logo", false, 1),
                false => ("A logo\n[An image was left out: this model cannot take it.]", false, 0),
            };
            assert_eq!(seen, [("No such file", true, 0), ("(no output)", false, 0), last], "{api:?}");
        }
    }
}

#[tokio::test]
async fn anthropic_gets_three_cache_markers() {
    let mut talk = Talk::new(Api::Anthropic, vec![call("Read", json!({})); 4]).await;
    talk.ask().await.unwrap();
    for _ in 0..3 {
        talk.go_on().await.unwrap();
    }
    let body = talk.last_body();
    let marked = |block: &Value| block["cache_control"] == json!({"type": "ephemeral"});
    let messages: Vec<_> = (0..7).filter(|at| marked(&body["messages"][at]["content"][0])).collect();
    assert!(marked(&body["system"][0]));
    assert_eq!(messages, [4, 6]);
}

#[tokio::test]
async fn each_provider_gets_the_options_that_it_knows() {
    let limited = |model: &str| json!({"effort": "high", "models": {model: {"outputTokens": 900, "contextTokens": 9000}}});
    for (provider, model, expected) in [
        (
            "anthropic",
            "claude-sonnet-5-6",
            json!({"max_tokens": 900, "output_config": {"effort": "high"},
            "thinking": {"type": "adaptive", "display": "summarized"}}),
        ),
        (
            "openai",
            "gpt-6-luna",
            json!({"store": false, "max_output_tokens": 900, "prompt_cache_key": "talk",
            "reasoning": {"effort": "high", "summary": "auto"}, "include": ["reasoning.encrypted_content"]}),
        ),
        ("custom", "gpt-6-luna", json!({"max_completion_tokens": 900, "reasoning_effort": "high"})),
        ("qwen", "qwen4-max", json!({"max_tokens": 900, "enable_thinking": true})),
        (
            "openrouter",
            "anthropic/claude",
            json!({"max_tokens": 900, "reasoning_effort": "high",
            "cache_control": {"type": "ephemeral"}}),
        ),
        (
            "ollama",
            "qwen3",
            json!({"truncate": false, "shift": false, "think": "high",
            "options": {"num_ctx": 9000, "num_predict": 900}}),
        ),
    ] {
        let mut talk = Talk::with(provider, model, limited(model), [say("ok")]).await;
        let announced = talk.client.request_body(prompt(&tools(), &talk.messages)).unwrap();
        talk.ask().await.unwrap();
        let mut body = talk.last_body();
        assert_eq!(body.to_string(), announced);
        assert!(announced.len() < 600, "the envelope has grown: {announced}");
        let usual =
            ["model", "stream", "stream_options", "tools", "system", "instructions", "messages", "input"];
        body.as_object_mut().unwrap().retain(|name, _| !usual.contains(&name.as_str()));
        assert_eq!(body, expected);
    }
}

#[tokio::test]
async fn chat_servers_get_what_they_demand_of_a_foreign_call() {
    let call = ToolCall { id: "c1".into(), name: "Read".into(), input: "{}".into(), raw: None };
    let origin = Origin { api: Api::Anthropic, provider: "anthropic".into(), model: "claude".into() };
    let signature = "/messages/2/tool_calls/0/extra_content/google/thought_signature";
    for (provider, pointer, expected) in [
        ("deepseek", "/messages/2/reasoning_content", Some(json!(""))),
        ("kimi", "/messages/2/reasoning_content", Some(json!(""))),
        ("vllm", "/messages/2/reasoning_content", None),
        ("gemini", signature, Some(json!("skip_thought_signature_validator"))),
        ("vllm", signature, None),
    ] {
        let mut talk = Talk::with(provider, "model", json!({}), [say("ok")]).await;
        let blocks = vec![Block::Call(call.clone())];
        talk.messages.push(Message::Assistant(Assistant { blocks, origin: origin.clone() }));
        talk.go_on().await.unwrap();
        assert_eq!(talk.last_body().pointer(pointer), expected.as_ref(), "{provider}");
    }
}
