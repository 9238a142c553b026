//! Against a real `llama-server`, whose address is in `BELAY_LLAMA_URL`. See `docs/providers.md`.

use super::*;

#[tokio::test]
#[ignore = "needs a running llama-server"]
async fn three_wires_work_against_llama_server() {
    let url = format!("{}/v1", std::env::var("BELAY_LLAMA_URL").unwrap());
    for api in STREAMING_APIS {
        let settings = json!({"api": api, "models": {"m": {"outputTokens": 16}}});
        let client = Client::new(config("llamacpp", &url, "m", settings)).unwrap();
        let mut talk = Talk { client, ..Talk::new(api, []).await };
        talk.messages = vec![user("Name a colour.")];
        let first = talk.ask().await.unwrap();

        let Some(Message::Assistant(said)) = talk.messages.last_mut() else { panic!("no reply") };
        said.blocks.push(Block::Call(ToolCall {
            id: "c1".into(),
            name: "Read".into(),
            input: "{oops".into(),
            raw: None,
        }));
        let second = talk.go_on().await.unwrap();
        assert!(
            !first.message.blocks.is_empty()
                && second.usage.input > first.usage.input
                && second.usage.cached > 0
        );

        talk.messages = vec![user("Write a long story about a fox.")];
        assert_eq!(talk.ask().await.unwrap().stop, Stop::MaxTokens);

        talk.messages.push(user(&"word ".repeat(10_000)));
        let overflow = talk.ask().await.unwrap_err();
        assert_eq!(overflow.kind, ErrorKind::Overflow);
        let taught = talk.client.model().context;
        assert_eq!(talk.client.learn_limits().await.context, taught);
        assert_eq!(talk.client.list_models().await.unwrap().len(), 1);
        let trial = talk.client.test_tool_call().await;
        println!(
            "{api:?}: {:?} {:?} {:?}\n{overflow}\ncontext {taught}\n{trial:?}\n",
            outline(&first),
            first.stop,
            second.usage
        );
    }
}
