//! What a server returns, as text and images for the model.

use base64::prelude::*;
use belay_protocol::Detail;
use belay_protocol::message::Image;
use belay_text::{count_of, shorten};
use belay_tools::{Body, Context, Output, ToolError, blocking, picture};
use serde_json::Value;

const MOST_IMAGES: usize = 8;
const CARD_CHARACTERS: usize = 1500;
/// Beyond this many values, looking for each in the text would be slow.
const MOST_VALUES_COMPARED: usize = 200;
const SHORTEST_QUOTE: usize = 20;

pub(crate) async fn output_of(result: &Value, context: &Context) -> Output {
    let (mut parts, mut images) = (Vec::new(), Vec::new());
    let blocks = match &result["content"] {
        Value::Array(blocks) => blocks.as_slice(),
        Value::Null => &[],
        other => std::slice::from_ref(other),
    };
    for block in blocks {
        match image_data(block) {
            None => parts.push(text_of(block)),
            Some(_) if images.len() == MOST_IMAGES => {
                parts.push(format!("[An image is left out: a result may hold {MOST_IMAGES}.]"));
            }
            Some(data) => match image(data, context).await {
                Ok(image) => images.push(image),
                Err(why) => parts.push(format!("[An image is left out. {why}]")),
            },
        }
    }
    let structured = &result["structuredContent"];
    if !structured.is_null() && !repeats(structured, &parts, &result["content"]) {
        parts.push(structured.to_string());
    }

    let mut text = parts.join("\n");
    let counts = [(text.lines().count(), "line", "lines"), (images.len(), "image", "images")];
    let counts = counts.into_iter().filter(|(count, ..)| *count > 0);
    let mut summary =
        counts.map(|(count, one, many)| count_of(count as u64, one, many)).collect::<Vec<_>>().join(", ");
    if summary.is_empty() {
        "no output".clone_into(&mut summary);
    }
    if text.trim().is_empty() {
        text = format!("({summary})");
    }
    let failed = result["isError"] == true;
    let detail = Detail::Text { text: shorten(&context.secrets.mask(&text), CARD_CHARACTERS) };
    Output {
        images,
        failed,
        detail,
        ..Output::new(Body::Text(text), if failed { "failed" } else { &summary })
    }
}

async fn image(base64: &str, context: &Context) -> Result<Image, ToolError> {
    if !context.offer.images {
        return Err("This model cannot look at images.".into());
    }
    let bytes =
        BASE64_STANDARD.decode(base64.replace(['\r', '\n'], "")).map_err(|_| "It is not valid base64.")?;
    let image = blocking(move || picture::from_bytes(&bytes, "(from the server)")).await;
    image.unwrap_or_else(|| Err("It is not a PNG, JPEG, GIF or WebP.".into()))
}

fn image_data(block: &Value) -> Option<&str> {
    let resource = &block["resource"];
    match block["type"].as_str()? {
        "image" => block["data"].as_str(),
        _ => resource["blob"]
            .as_str()
            .filter(|_| resource["mimeType"].as_str().is_some_and(|kind| kind.starts_with("image/"))),
    }
}

pub(crate) fn text_of(block: &Value) -> String {
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let resource = &block["resource"];
    match block["type"].as_str().unwrap_or_default() {
        "text" => word(&block["text"]),
        "resource_link" => format!("[Resource] {}", resource_line(block, "uri")),
        "resource" => {
            let decoded = || String::from_utf8(BASE64_STANDARD.decode(resource["blob"].as_str()?).ok()?).ok();
            let text = resource["text"]
                .as_str()
                .map(String::from)
                .or_else(decoded)
                .filter(|text| !text.contains('\0'));
            let binary = || format!("(binary {}, left out)", word(&resource["mimeType"]));
            format!("[Resource] {}\n{}", word(&resource["uri"]), text.unwrap_or_else(binary))
        }
        kind @ ("image" | "audio") => format!("[Some {kind} data is left out: {}]", word(&block["mimeType"])),
        _ => block.to_string(),
    }
}

pub(crate) fn resource_line(resource: &Value, key: &str) -> String {
    let words = [key, "name", "mimeType", "description"].into_iter().filter_map(|key| resource[key].as_str());
    words.map(|word| shorten(word, 500).replace('\n', " ")).collect::<Vec<_>>().join(" | ")
}

/// Servers are told to repeat a structured result as text, and the model should not pay twice.
fn repeats(structured: &Value, parts: &[String], content: &Value) -> bool {
    if parts.iter().any(|part| serde_json::from_str::<Value>(part).is_ok_and(|said| said == *structured)) {
        return true;
    }
    let (wanted, said) = (leaves(structured), leaves(content));
    // A short value, such as `on`, may be in the text by chance.
    let is_quoted = |leaf: &str| leaf.len() >= SHORTEST_QUOTE && parts.iter().any(|part| part.contains(leaf));
    let is_said = |leaf: &&Value| said.contains(leaf) || leaf.as_str().is_some_and(is_quoted);
    (1..=MOST_VALUES_COMPARED).contains(&wanted.len()) && wanted.iter().all(is_said)
}

fn leaves(value: &Value) -> Vec<&Value> {
    match value {
        Value::Null => Vec::new(),
        Value::Array(items) => items.iter().flat_map(leaves).collect(),
        Value::Object(fields) => fields.values().flat_map(leaves).collect(),
        leaf => vec![leaf],
    }
}
