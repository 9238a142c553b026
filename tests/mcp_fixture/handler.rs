//! The fixture's tools, prompts and resources.

use std::sync::Arc;

use rmcp::model::*;
use rmcp::service::{RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::watch;

use crate::has;

const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8DwHwAFBQIAX8jx0gAAAABJRU5ErkJggg==";

type Context = RequestContext<RoleServer>;
type Answer<T> = Result<T, ErrorData>;

/// Holds whether `grow` has been called.
#[derive(Clone, Default)]
pub struct Fixture(Arc<watch::Sender<bool>>);

fn typed<T: DeserializeOwned>(value: Value) -> T {
    serde_json::from_value(value).unwrap()
}

fn text(text: impl ToString) -> Value {
    json!({"content": [{"type": "text", "text": text.to_string()}]})
}

impl Fixture {
    /// Those in the file that `FIXTURE_TOOLS` names, or else the usual ones.
    fn tools(&self) -> Vec<Value> {
        if let Ok(file) = std::env::var("FIXTURE_TOOLS") {
            return serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        }
        let names = ["give", "env", "folder", "wait", "ask", "die", "grow"].into_iter();
        let plain = names
            .chain(self.0.borrow().then_some("grown"))
            .map(|name| json!({"name": name, "inputSchema": {"type": "object"}}));
        let fields = json!({"word": {"type": "string"}, "times": {"type": "integer"}});
        let schema = json!({"type": "object", "properties": fields, "required": ["word"]});
        let echo = json!({"name": "echo", "description": "Repeats.", "inputSchema": schema, "annotations": {"readOnlyHint": true}});
        plain.chain([echo]).collect()
    }
}

impl ServerHandler for Fixture {
    fn get_info(&self) -> ServerConfig {
        let mut offers = json!({"tools": {"listChanged": true}, "prompts": {}});
        if has("resources") {
            offers["resources"] = json!({});
        }
        ServerConfig::new(typed(offers))
    }

    fn accepted_subscription_filter(&self, wanted: &SubscriptionFilter) -> Option<SubscriptionFilter> {
        Some(wanted.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Answer<()> {
        let mut grown = self.0.subscribe();
        while grown.changed().await.is_ok() {
            context.sink().notify_tool_list_changed().await.ok();
        }
        Ok(())
    }

    /// Two to a page.
    async fn list_tools(&self, page: Option<PaginatedRequestParams>, _: Context) -> Answer<ListToolsResult> {
        let start: usize = page.and_then(|page| page.cursor?.parse().ok()).unwrap_or(0);
        let all = self.tools();
        let mut page =
            ListToolsResult::with_all_items(all.iter().skip(start).take(2).cloned().map(typed).collect());
        let next = if has("endless") { 2 } else { start + 2 };
        page.next_cursor = (next < all.len() || has("bottomless")).then(|| next.to_string());
        Ok(page)
    }

    async fn call_tool(&self, call: CallToolRequestParams, context: Context) -> Answer<CallToolResponse> {
        let input = json!(call.arguments);
        let is_legacy = context.protocol_version().is_none_or(|version| version.has_initialize());
        let result = match &*call.name {
            "give" => serde_json::from_str(&input.to_string().replace("PIXEL", PIXEL)).unwrap(),
            "env" => text(std::env::var(input["name"].as_str().unwrap()).unwrap_or("unset".into())),
            "folder" => text(std::env::current_dir().unwrap().display()),
            "die" => {
                eprintln!("out of cheese");
                std::process::exit(7)
            }
            "wait" => {
                let news = ProgressNotificationParam::new(context.meta.get_progress_token().unwrap(), 1.0);
                context.peer.notify_progress(news.with_total(4.0).with_message("waiting")).await.ok();
                context.ct.cancelled().await;
                eprintln!("cancelled");
                text("cancelled")
            }
            "grow" => {
                self.0.send_replace(true);
                if is_legacy {
                    context.peer.notify_tool_list_changed().await.unwrap();
                }
                text("done")
            }
            "ask" => {
                let fields = json!({"colour": {"type": "string"}, "size": {"type": "integer", "default": 5}});
                let form = json!({"mode": "form", "message": "Which?", "requestedSchema": {"type": "object", "properties": fields}});
                let question = json!({"method": "elicitation/create", "params": form});
                match call.input_responses {
                    _ if is_legacy => text(json!(context.peer.send_request(typed(question)).await.unwrap())),
                    Some(answers) if call.request_state.as_deref() == Some("asked") => text(&answers["q"]),
                    _ => {
                        let more = InputRequiredResult::new(
                            Some(typed(json!({"q": question}))),
                            Some("asked".into()),
                        );
                        return Ok(CallToolResponse::InputRequired(more));
                    }
                }
            }
            name => text(format!("{name} {input}")),
        };
        Ok(CallToolResponse::Complete(typed(result)))
    }

    async fn list_prompts(&self, _: Option<PaginatedRequestParams>, _: Context) -> Answer<ListPromptsResult> {
        let arguments = json!([{"name": "who", "required": true}, {"name": "how"}]);
        let prompt = json!({"name": "greet", "description": "Greets.", "arguments": arguments});
        Ok(ListPromptsResult::with_all_items(vec![typed(prompt)]))
    }

    async fn get_prompt(&self, prompt: GetPromptRequestParams, _: Context) -> Answer<GetPromptResponse> {
        let content = json!({"type": "text", "text": format!("Greet {}", json!(prompt.arguments))});
        Ok(GetPromptResponse::Complete(GetPromptResult::new(vec![typed(
            json!({"role": "user", "content": content}),
        )])))
    }

    async fn list_resources(
        &self,
        _: Option<PaginatedRequestParams>,
        _: Context,
    ) -> Answer<ListResourcesResult> {
        Ok(ListResourcesResult::with_all_items(vec![typed(
            json!({"uri": "note://one", "name": "First note"}),
        )]))
    }

    async fn read_resource(
        &self,
        wanted: ReadResourceRequestParams,
        _: Context,
    ) -> Answer<ReadResourceResponse> {
        Ok(ReadResourceResponse::Complete(ReadResourceResult::new(vec![typed(
            json!({"uri": wanted.uri, "text": "Buy rope."}),
        )])))
    }
}
