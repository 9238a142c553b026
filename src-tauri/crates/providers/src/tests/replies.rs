//! Reading replies.

use belay_scripted::{Gate, call, reply, say};

use super::*;

#[tokio::test]
async fn a_reply_is_the_same_however_it_is_split() {
    for api in APIS {
        for bytes in [1, 2, 7, usize::MAX] {
            let script =
                reply().think("想 a bit", "sig").say("海 is 🌊").call("Read", json!({"path": "山}\"水"}));
            let mut talk = Talk::new(api, [script.call("List", json!({})).split_every(bytes)]).await;
            let reply = talk.ask().await.unwrap();
            assert_eq!(
                outline(&reply),
                ["think 想 a bit", "say 海 is 🌊", r#"Read {"path":"山}\"水"}"#, "List {}"]
            );
            assert_eq!(reply.stop, Stop::ToolUse);
            assert_eq!(reply.usage.input, talk.server.requests()[0].size.div_ceil(4) as u64);
        }
    }
}

#[tokio::test]
async fn a_call_is_complete_while_the_model_still_streams() {
    for api in APIS {
        let gate = Gate::new();
        let talk = Talk::new(api, [call("Read", json!({"path": "a"})).stall(&gate).say("and more")]).await;
        let on_event = &mut |event| {
            if let StreamEvent::CallComplete { .. } = event {
                gate.open();
            }
        };
        let reply = talk.client.stream(prompt(&[], &talk.messages), on_event).await.unwrap();
        assert_eq!(outline(&reply), [r#"Read {"path":"a"}"#, "say and more"]);
    }
}

#[tokio::test]
async fn a_call_that_was_cut_off_is_left_out() {
    for api in APIS {
        for cut in [r#"{"path": "b"#, ""] {
            let script =
                call("Read", json!({"path": "a"})).partial_call("Write", cut).stop_reason("max_tokens");
            let mut talk = Talk::new(api, [script, say("ok")]).await;
            let reply = talk.ask().await.unwrap();
            assert_eq!(
                (outline(&reply), reply.stop),
                (vec![r#"Read {"path":"a"}"#.to_owned()], Stop::MaxTokens)
            );
            talk.go_on().await.unwrap();
        }
    }
}

#[tokio::test]
async fn broken_input_is_passed_on_and_can_be_replayed() {
    for api in STREAMING_APIS {
        for input in [r#"{"path": oops}"#, "[1]", r#"{"a": "\ud83d"}"#, r#"{"a": "#] {
            let script =
                reply().raw_call("no such.tool", input).raw_call("List", "").call("Read", json!({"a": 1}));
            let mut talk = Talk::new(api, [script, say("ok")]).await;
            let reply = talk.ask().await.unwrap();
            assert_eq!(
                outline(&reply),
                [&format!("no such.tool {}", input.trim()), "List {}", r#"Read {"a":1}"#]
            );
            talk.go_on().await.unwrap();
            let sent = talk.last_body().to_string();
            assert!(sent.contains("INVALID_JSON") && sent.contains("no_such_tool"), "{sent}");
        }
    }
}

#[tokio::test]
async fn call_ids_are_made_valid_and_unique() {
    for api in APIS {
        let script = ["same", "functions.Read:0", "same", &"x".repeat(41)]
            .into_iter()
            .fold(reply(), |script, id| script.call_with_id(id, "Read", json!({"a": 1})));
        let mut talk = Talk::new(api, [script.clone(), script, say("ok")]).await;
        let first = talk.ask().await.unwrap();
        let lengths: Vec<_> = calls(&first.message.blocks).iter().map(|call| call.id.len()).collect();
        assert_eq!(lengths, [4, 9, 9, 9]);
        talk.go_on().await.unwrap();
        talk.go_on().await.unwrap();
        talk.server.assert_append_only();
    }
}

#[tokio::test]
async fn reasons_for_stopping() {
    let filtered = Stop::Refusal("The provider's content filter stopped the reply.".into());
    for (api, script, stop) in [
        (Api::Anthropic, say("a").stop_reason("pause_turn"), Stop::Pause),
        (Api::Anthropic, say("a").stop_reason("model_context_window_exceeded"), Stop::ContextFull),
        (Api::Anthropic, say("a").stop_reason("something_new"), Stop::EndTurn),
        (Api::Anthropic, say("a").stop_reason("tool_use"), Stop::EndTurn),
        (
            Api::Anthropic,
            say("a").call("Bash", json!({})).stop_reason("refusal"),
            Stop::Refusal(String::new()),
        ),
        (Api::Responses, say("a").call("Bash", json!({})).stop_reason("refusal"), filtered.clone()),
        (Api::Chat, say("a").call("Bash", json!({})).stop_reason("refusal"), filtered),
        (Api::Chat, say("a").stop_reason("max_tokens").input_tokens(32_767), Stop::ContextFull),
        (Api::Responses, say("a").raw_call("Bash", "").input_tokens(127_999), Stop::ContextFull),
        (Api::Ollama, say("a").stop_reason("max_tokens"), Stop::MaxTokens),
    ] {
        let reply = Talk::new(api, [script]).await.ask().await.unwrap();
        assert_eq!((outline(&reply), reply.stop), (vec!["say a".to_owned()], stop));
    }
}

#[tokio::test]
async fn dropping_the_future_hangs_up() {
    let gate = Gate::new();
    let mut talk = Talk::new(Api::Anthropic, [say("a").stall(&gate)]).await;
    tokio::select! {
        reply = talk.ask() => panic!("{reply:?}"),
        () = gate.reached() => {}
    }
    gate.abandoned().await;
}

#[tokio::test]
async fn a_server_that_counts_nothing_gets_an_estimate() {
    let mut talk = Talk::new(Api::Chat, [say("twelve bytes").input_tokens(0)]).await;
    talk.messages = vec![user(&"a".repeat(3000))];
    let usage = talk.ask().await.unwrap().usage;
    assert!((1000..1050).contains(&usage.input) && usage.output == 4, "{usage:?}");
}

#[tokio::test]
async fn a_client_works_on_a_task_of_its_own() {
    let talk = Talk::new(Api::Chat, [call("confirm", json!({"word": "a"})), say("ok")]).await;
    talk.server.serve("/v1/models", json!({"data": []}));
    let task = tokio::spawn(async move {
        talk.client.list_models().await?;
        talk.client.test_tool_call().await?;
        talk.client.stream(prompt(&[], &talk.messages), &mut |_| ()).await
    });
    assert_eq!(outline(&task.await.unwrap().unwrap()), ["say ok"]);
}
