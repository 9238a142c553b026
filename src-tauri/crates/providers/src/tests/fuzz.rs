//! Seeded nonsense. Whatever a server sends, nothing panics, the events add up to the reply, and the
//! reply can be sent back.

use belay_scripted::reply;
use belay_seeded::{Case, cases, soak};

use super::*;

const STREAMS: usize = 150;

fn scrap(case: &mut Case) -> String {
    let pieces = [
        "{",
        "}",
        "\"",
        "\\",
        "{}",
        "{\"a\":1}",
        "海",
        " ",
        "\n",
        "<",
        ">",
        "a",
        "\\ud800",
        "<tool_call",
        " name=A",
        "<tool_call name=\"A\">",
        "<tool_call>",
        "</tool_call>",
        "</tool_",
        "<tool_result",
        "{\"name\":\"A\"}",
    ];
    (0..case.usize(..4)).map(|_| case.pick(&pieces)).collect()
}

/// An event of the right shape, in no sensible order.
fn event(case: &mut Case, api: Api) -> Value {
    let (index, id, name, text) =
        (case.u8(..3), case.pick(&["", "a", "b", "."]), case.pick(&["", "A", "海"]), scrap(case));
    match api {
        Api::Anthropic => json!({
            "type": case.pick(&["content_block_start", "content_block_delta", "content_block_stop", "message_delta"]),
            "index": index, "usage": {"input_tokens": u64::MAX, "cache_read_input_tokens": 1},
            "content_block": {"type": case.pick(&["text", "thinking", "redacted_thinking", "tool_use"]),
                "id": id, "name": name, "data": id, "input": {}},
            "delta": {"type": case.pick(&["text_delta", "thinking_delta", "input_json_delta", "signature_delta"]),
                "text": text, "thinking": text, "partial_json": text, "signature": id},
        }),
        Api::Responses => json!({
            "type": format!("response.{}", case.pick(&["output_item.added", "output_item.done", "output_text.delta"])),
            "output_index": index, "item_id": id, "delta": text,
            "item": {"type": case.pick(&["message", "reasoning", "function_call"]), "id": id, "call_id": id,
                "name": name, "arguments": text, "encrypted_content": id, "content": [{"text": text}]},
        }),
        Api::Chat => json!({"choices": [{"delta": {
            "content": scrap(case), "reasoning": id, "reasoning_details": [{"index": index, "text": text}],
            "tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": text}}],
        }}]}),
        Api::Ollama => json!({"message": {
            "content": scrap(case), "thinking": id, "tool_calls": [{"id": id, "function": {"name": name, "arguments": text}}],
        }}),
    }
}

fn script(case: &mut Case, api: Api) -> belay_scripted::Reply {
    let steps = (0..case.usize(..10)).fold(reply(), |script, _| {
        if case.u8(..4) == 0 {
            return script.say(scrap(case));
        }
        let mut event = event(case, api);
        case.reshape(&mut event, "x¦type");
        script.raw(if api == Api::Ollama { format!("{event}\n") } else { format!("data: {event}\n\n") })
    });
    steps.stop_reason(case.pick(&["end_turn", "max_tokens"])).split_every(case.usize(50..500))
}

#[tokio::test]
async fn any_stream_gives_a_replayable_reply_or_an_error() {
    for api in APIS {
        let mut answered = 0;
        for mut case in cases(STREAMS) {
            let script = script(&mut case, api);
            let settings = json!({"textTools": case.u8(..3) == 0});
            let mut talk =
                Talk::with(provider_of(api), "model", settings, [script, belay_scripted::say("ok")]).await;
            let retries = Retries { most: 0, ..Retries::default() };
            talk.client = Client::new(Config { retries, ..talk.client.config().clone() }).unwrap();
            match talk.ask().await {
                Ok(_) => {
                    talk.go_on().await.unwrap_or_else(|error| panic!("{api:?}: {error}"));
                    assert_eq!(talk.server.requests()[1].rejection, None, "{api:?}");
                    answered += 1;
                }
                Err(error) => assert_eq!(error.kind, ErrorKind::Broken, "{api:?}: {error}"),
            }
        }
        assert!(answered > STREAMS * soak() / 4, "{api:?}: only {answered} streams were read to their end");
    }
}

#[test]
fn tagged_text_reads_the_same_however_it_is_cut() {
    let read = |deltas: Vec<String>| {
        let ignore = &mut |_| ();
        let mut reader = text_tools::TagReader::new(draft::Draft::new(&[], ignore));
        deltas.into_iter().for_each(|delta| reader.take(StreamEvent::Text { index: 0, delta }));
        let ended = draft::Finished { blocks: Vec::new(), stop: Stop::EndTurn, usage: Usage::default() };
        reader.finish(ended).unwrap().blocks.iter().map(line).collect::<Vec<_>>()
    };
    for mut case in cases(1500) {
        let text: String = (0..8).map(|_| scrap(&mut case)).collect();
        assert_eq!(read(text.chars().map(String::from).collect()), read(vec![text.clone()]), "{text:?}");
    }
}

#[test]
fn any_complaint_is_read_and_a_stated_context_is_found() {
    const SCRAPS: &str = "error¦message¦detail¦code¦type¦metadata¦raw¦n_ctx¦tokens > ¦99999999999999999999999¦İ¦-1¦1e999¦NaN¦.5¦";
    for mut case in cases(1000) {
        let mut headers = reqwest::header::HeaderMap::new();
        for name in ["retry-after", "retry-after-ms", "x-should-retry"] {
            headers.insert(name, case.text("-¦1¦e¦999¦NaN¦inf¦.¦true", 4).parse().unwrap());
        }
        let status = case.pick(&[200, 400, 429, 503]);
        let any = failure::Complaint::from_response(status, &headers, &case.json(SCRAPS, 3).to_string());
        assert_ne!(any.context(), Some(0));

        let size = case.u64(1..);
        let message = format!("{} Maximum context length is {size} tokens", case.text("İ¦海¦7¦ ", 5));
        let body =
            case.pick(&[json!(message), json!({"error": message}), json!([{"error": {"message": message}}])]);
        assert_eq!(failure::Complaint::from_response(400, &headers, &body.to_string()).context(), Some(size));
    }
}
