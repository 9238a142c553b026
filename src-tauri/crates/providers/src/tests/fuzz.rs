//! Seeded nonsense. Whatever a server sends, nothing panics, the events add up to the reply, and the
//! reply can be sent back. `BELAY_FUZZ_ROUNDS` makes the run longer.

use belay_scripted::reply;
use fastrand::Rng;

use super::*;

fn rounds() -> u64 {
    std::env::var("BELAY_FUZZ_ROUNDS").map_or(150, |rounds| rounds.parse().unwrap())
}

fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

fn scrap(rng: &mut Rng) -> String {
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
    (0..rng.usize(..4)).map(|_| pick(rng, &pieces)).collect()
}

/// An event of the right shape, in no sensible order.
fn event(rng: &mut Rng, api: Api) -> Value {
    let (index, id, name, text) =
        (rng.u8(..3), pick(rng, &["", "a", "b", "."]), pick(rng, &["", "A", "海"]), scrap(rng));
    match api {
        Api::Anthropic => json!({
            "type": pick(rng, &["content_block_start", "content_block_delta", "content_block_stop", "message_delta"]),
            "index": index, "usage": {"input_tokens": u64::MAX, "cache_read_input_tokens": 1},
            "content_block": {"type": pick(rng, &["text", "thinking", "redacted_thinking", "tool_use"]),
                "id": id, "name": name, "data": id, "input": {}},
            "delta": {"type": pick(rng, &["text_delta", "thinking_delta", "input_json_delta", "signature_delta"]),
                "text": text, "thinking": text, "partial_json": text, "signature": id},
        }),
        Api::Responses => json!({
            "type": format!("response.{}", pick(rng, &["output_item.added", "output_item.done", "output_text.delta"])),
            "output_index": index, "item_id": id, "delta": text,
            "item": {"type": pick(rng, &["message", "reasoning", "function_call"]), "id": id, "call_id": id,
                "name": name, "arguments": text, "encrypted_content": id, "content": [{"text": text}]},
        }),
        Api::Chat => json!({"choices": [{"delta": {
            "content": scrap(rng), "reasoning": id, "reasoning_details": [{"index": index, "text": text}],
            "tool_calls": [{"index": index, "id": id, "function": {"name": name, "arguments": text}}],
        }}]}),
        Api::Ollama => json!({"message": {
            "content": scrap(rng), "thinking": id, "tool_calls": [{"id": id, "function": {"name": name, "arguments": text}}],
        }}),
    }
}

fn damage(rng: &mut Rng, value: &mut Value) {
    match value {
        _ if rng.u8(..20) == 0 => {
            *value = pick(rng, &[json!(null), json!(-1), json!("x"), json!([1]), json!({})])
        }
        Value::Object(fields) => fields.values_mut().for_each(|value| damage(rng, value)),
        Value::Array(values) => values.iter_mut().for_each(|value| damage(rng, value)),
        _ => {}
    }
}

fn script(rng: &mut Rng, api: Api) -> belay_scripted::Reply {
    let steps = (0..rng.usize(..10)).fold(reply(), |script, _| {
        if rng.u8(..4) == 0 {
            return script.say(scrap(rng));
        }
        let mut event = event(rng, api);
        damage(rng, &mut event);
        script.raw(if api == Api::Ollama { format!("{event}\n") } else { format!("data: {event}\n\n") })
    });
    steps.stop_reason(pick(rng, &["end_turn", "max_tokens"])).split_every(rng.usize(50..500))
}

#[tokio::test]
async fn any_stream_gives_a_replayable_reply_or_an_error() {
    for api in APIS {
        let mut answered = 0;
        for seed in 0..rounds() {
            let mut rng = Rng::with_seed(seed);
            let script = script(&mut rng, api);
            let settings = json!({"textTools": rng.u8(..3) == 0});
            let mut talk =
                Talk::with(provider_of(api), "model", settings, [script, belay_scripted::say("ok")]).await;
            let retries = Retries { most: 0, ..Retries::default() };
            talk.client = Client::new(Config { retries, ..talk.client.config().clone() }).unwrap();
            match talk.ask().await {
                Ok(_) => {
                    talk.go_on().await.unwrap_or_else(|error| panic!("{api:?}, seed {seed}: {error}"));
                    assert_eq!(talk.server.requests()[1].rejection, None, "{api:?}, seed {seed}");
                    answered += 1;
                }
                Err(error) => assert_eq!(error.kind, ErrorKind::Broken, "{api:?}, seed {seed}: {error}"),
            }
        }
        assert!(answered > rounds() / 4, "{api:?}: only {answered} streams were read to their end");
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
    for seed in 0..rounds() * 10 {
        let mut rng = Rng::with_seed(seed);
        let text: String = (0..8).map(|_| scrap(&mut rng)).collect();
        assert_eq!(read(text.chars().map(String::from).collect()), read(vec![text.clone()]), "{text:?}");
    }
}
