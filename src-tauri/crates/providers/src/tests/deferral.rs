//! Loading a tool in mid-conversation, with and without the provider's help.

use belay_scripted::{call, http_error, say};

use super::*;

const CLAUDE: &str = "claude-sonnet-5-6";
const GPT: &str = "gpt-6.2-sol";
const AS_TEXT: &str = "the definitions as text";

fn spec(name: &str, description: &str) -> ToolSpec {
    ToolSpec { name: name.into(), description: description.into(), schema: json!({"type": "object"}) }
}

fn rare() -> ToolSpec {
    spec("Rare", "Seldom needed.")
}

fn search() -> belay_scripted::Reply {
    call("ToolSearch", json!({"query": "Rare"}))
}

impl Talk {
    async fn deferring(
        provider: &str,
        model: &str,
        settings: Value,
        replies: impl IntoIterator<Item = belay_scripted::Reply>,
    ) -> Self {
        let mut talk = Self::with(provider, model, settings, replies).await;
        talk.tools.push(spec("ToolSearch", "Loads tools."));
        talk.deferred = vec![rare(), spec("Other", "Never loaded.")];
        talk
    }

    /// Answers the search in the last reply, and says whether the model got the answer's text.
    async fn load(&mut self, definitions: Vec<ToolSpec>) -> bool {
        let Some(Message::Assistant(last)) = self.messages.last() else { panic!("the model has not spoken") };
        let [search] = calls(&last.blocks)[..] else { panic!("expected one call") };
        assert_eq!((search.name.as_str(), search.input.as_str()), ("ToolSearch", r#"{"query":"Rare"}"#));
        let results = vec![ToolResult { definitions, ..result(&search.id, vec![text(AS_TEXT)]) }];
        self.messages.push(Message::Results { results });
        self.ask().await.unwrap();
        self.last_body().to_string().contains(AS_TEXT)
    }
}

#[tokio::test]
async fn deferral_is_native_where_it_is_known_or_asked_for() {
    for (provider, model, settings, native) in [
        ("anthropic", CLAUDE, json!({}), true),
        ("anthropic", CLAUDE, json!({"nativeDeferral": false}), false),
        ("anthropic", "unknown", json!({}), false),
        ("anthropic", "unknown", json!({"nativeDeferral": true}), true),
        ("anthropic", GPT, json!({}), false),
        ("openai", GPT, json!({}), true),
        ("openai", GPT, json!({"nativeDeferral": false}), false),
        ("custom", GPT, json!({"nativeDeferral": true}), false),
        ("ollama", "unknown", json!({"nativeDeferral": true}), false),
    ] {
        let script = [search(), call("Rare", json!({})), say("done")];
        let mut talk = Talk::deferring(provider, model, settings.clone(), script).await;
        talk.ask().await.unwrap();
        assert_eq!(talk.load(vec![rare()]).await, !native, "{provider} {model} {settings}");
        talk.go_on().await.unwrap();

        talk.server.assert_append_only();
        let requests = talk.server.requests();
        assert_eq!(requests[0].tool_names(), ["Read", "ToolSearch"]);
        assert_eq!(requests[1].results()[0].text.contains("Seldom needed."), native);
        assert_eq!(talk.last_body().to_string().contains("Never loaded."), native && provider == "anthropic");
    }
}

#[tokio::test]
async fn a_late_or_changed_tool_goes_as_text() {
    for (provider, model) in [("anthropic", CLAUDE), ("openai", GPT)] {
        for definitions in [vec![], vec![rare(), spec("Late", "New.")], vec![spec("Rare", "Changed.")]] {
            let mut talk = Talk::deferring(provider, model, json!({}), [search(), say("a"), say("b")]).await;
            talk.ask().await.unwrap();
            assert!(talk.load(definitions).await);
            talk.go_on().await.unwrap();
            talk.server.assert_append_only();
        }
    }
}

#[tokio::test]
async fn a_gateway_that_refuses_deferral_gets_none_from_then_on() {
    for (provider, model, complaint, at_first) in [
        ("anthropic", CLAUDE, "tools.2.custom.defer_loading: Extra inputs are not permitted", true),
        ("anthropic", CLAUDE, "Input tag 'tool_reference' does not match any of the expected tags", false),
        ("openai", GPT, "Invalid value: 'tool_search'", true),
        ("openai", GPT, "Invalid value: 'tool_search_output'", false),
    ] {
        let mut script = vec![search(), say("a"), say("b")];
        script.insert(usize::from(!at_first), http_error(400, json!({"error": {"message": complaint}}), &[]));
        let mut talk = Talk::deferring(provider, model, json!({}), script).await;
        talk.ask().await.unwrap();
        assert!(talk.load(vec![rare()]).await, "{complaint}");
        talk.go_on().await.unwrap();
        let body = talk.last_body().to_string();
        assert!(
            ["defer_loading", "tool_search", "tool_reference", "execution"]
                .iter()
                .all(|word| !body.contains(word))
        );
        assert_eq!(talk.server.requests().len(), 4);
    }
}

#[tokio::test]
async fn a_conversation_with_loaded_tools_can_change_provider() {
    let both = [("anthropic", CLAUDE), ("openai", GPT)];
    for [(first, first_model), (second, second_model)] in [both, [both[1], both[0]]] {
        let script = [search(), call("Rare", json!({})), say("done")];
        let mut talk = Talk::deferring(first, first_model, json!({}), script).await;
        talk.ask().await.unwrap();
        talk.load(vec![rare()]).await;
        let base_url = format!("{}/v1", talk.server.base_url());
        talk.client = Client::new(config(second, &base_url, second_model, json!({}))).unwrap();
        talk.go_on().await.unwrap();
        assert_eq!(talk.server.requests().len(), 3);
        assert_eq!(talk.last_body().to_string().contains(AS_TEXT), second == "openai");
    }
}
