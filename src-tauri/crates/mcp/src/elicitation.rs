//! A server's question, put to the person as a form in the call's card.

use belay_protocol::{Form, FormAnswer, FormKind};
use belay_tools::Context;
use serde_json::{Value, json};

pub(crate) async fn ask(server: &str, question: &Value, call: Option<&Context>) -> Value {
    let Some(call) = call else { return json!({"action": "cancel"}) };
    let schema = &question["requestedSchema"];
    let kind = match question["url"].as_str() {
        Some(url) if crate::http::web_address(url).is_ok() => FormKind::Link { url: url.to_owned() },
        Some(_) => return json!({"action": "decline"}),
        None => FormKind::Fields { schema: schema.clone() },
    };
    let message =
        belay_text::shorten(&call.secrets.mask(question["message"].as_str().unwrap_or_default()), 4000);
    match call.liaison.ask_person(Form { server: Some(server.to_owned()), message, kind }).await {
        FormAnswer::Accept { value: Value::Object(mut fields) } => {
            for (name, field) in schema["properties"].as_object().into_iter().flatten() {
                if let Some(default) = field.get("default") {
                    fields.entry(name).or_insert_with(|| default.clone());
                }
            }
            json!({"action": "accept", "content": fields})
        }
        FormAnswer::Accept { .. } => json!({"action": "accept"}),
        FormAnswer::Decline => json!({"action": "decline"}),
        FormAnswer::Cancel => json!({"action": "cancel"}),
    }
}
