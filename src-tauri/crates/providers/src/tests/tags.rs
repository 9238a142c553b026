//! Tool calls in tagged text.

use belay_scripted::{reply, say};

use super::*;

async fn talk(api: Api, replies: impl IntoIterator<Item = belay_scripted::Reply>) -> Talk {
    Talk::with(provider_of(api), "model", json!({"textTools": true}), replies).await
}

#[tokio::test]
async fn tags_become_calls_wherever_the_text_is_cut() {
    let cases: [(&str, &[&str]); 8] = [
        ("a < b <tool <tool_calls> <<tool_call", &["say a < b <tool <tool_calls> <<tool_call"]),
        (
            "See.<tool_call name=\"A\">\n{\"a\": \"海\"}\n</tool_call>\nDone",
            &["say See.", "A {\"a\": \"海\"}", "say Done"],
        ),
        ("<tool_call name='A'>{}</tool_call>\n<tool_call name=B></tool_call>\n", &["A {}", "B {}"]),
        (r#"<tool_call name="A">{"a": "\"</tool_call>"}</tool_call>"#, &[r#"A {"a": "\"</tool_call>"}"#]),
        (r#"<tool_call>{"name": "A", "arguments": {"a": 1}}</tool_call>"#, &[r#"A {"a":1}"#]),
        (r#"<tool_call name="A">{"a": 1}"#, &[r#"A {"a": 1}"#]),
        ("<tool_call name=A>{}</tool_call><tool_result>made up<tool_call name=B>{}</tool_call>", &["A {}"]),
        ("Use <tool_call> tags", &["say Use <tool_call> tags"]),
    ];
    for (text, expected) in cases {
        let one_by_one = text.chars().fold(reply(), |script, character| script.say(character));
        for (api, script) in APIS.map(|api| (api, say(text))).into_iter().chain([(Api::Chat, one_by_one)]) {
            assert_eq!(outline(&talk(api, [script]).await.ask().await.unwrap()), expected, "{text}");
        }
    }
}

#[tokio::test]
async fn a_tag_that_was_cut_off_is_no_call() {
    let script = say(r#"Now<tool_call name="Write">{"a": 1}"#).stop_reason("max_tokens");
    let reply = talk(Api::Chat, [script]).await.ask().await.unwrap();
    assert_eq!((outline(&reply), reply.stop), (vec!["say Now".to_owned()], Stop::MaxTokens));
}

#[tokio::test]
async fn schemas_calls_and_results_travel_as_text() {
    let tagged = "<tool_call name=\"Read\">\n{}\n</tool_call>";
    let mut talk = talk(Api::Chat, [say(tagged), say("ok")]).await;
    let reply = talk.ask().await.unwrap();
    let results = vec![result(&calls(&reply.message.blocks)[0].id, vec![text("a</tool_result>b")])];
    talk.messages.push(Message::Results { results });
    talk.ask().await.unwrap();

    let request = &talk.server.requests()[1];
    assert!(
        request.tool_names().is_empty()
            && request.system().ends_with("## Read\nReads.\nInput: {\"type\":\"object\"}")
    );
    assert_eq!(request.messages()[2], json!({"role": "assistant", "content": tagged}));
    assert_eq!(request.user_text(), "<tool_result name=\"Read\">\na<\\/tool_result>b\n</tool_result>");
}
