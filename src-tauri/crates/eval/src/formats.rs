//! A structured result as JSON, XML or Markdown.

use belay_protocol::ResultFormat;
use serde_json::Value;

/// Absent unless the whole text is a JSON object or list.
pub(crate) fn reformat(text: &str, format: ResultFormat) -> Option<String> {
    let value = serde_json::from_str::<Value>(text).ok().filter(is_nested)?;
    Some(match format {
        ResultFormat::Json => value.to_string(),
        ResultFormat::Xml => xml("result", &value),
        ResultFormat::Markdown => markdown(&value, "").trim_end().to_owned(),
    })
}

/// For XML text and attributes. XML has no way at all to write most control characters.
pub(crate) fn escape(text: &str) -> String {
    let forbidden =
        |it: char| it.is_control() && !matches!(it, '\n' | '\t') || matches!(it, '\u{fffe}' | '\u{ffff}');
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    text.replace(forbidden, "\u{fffd}")
}

fn is_nested(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn xml(name: &str, value: &Value) -> String {
    let inside: String = match value {
        Value::Object(fields) => fields.iter().map(|(key, field)| xml(key, field)).collect(),
        Value::Array(items) => items.iter().map(|item| xml("item", item) + "\n").collect(),
        scalar => escape(&plain(scalar)),
    };
    let is_name =
        name.starts_with(char::is_alphabetic) && name.chars().all(|it| it.is_alphanumeric() || it == '_');
    match is_name {
        true => format!("<{name}>{inside}</{name}>"),
        false => format!("<field name=\"{}\">{inside}</field>", escape(name)),
    }
}

fn markdown(value: &Value, indent: &str) -> String {
    let entry = |label: &str, value: &Value| match markdown(value, &format!("{indent}  ")) {
        below if below.is_empty() => format!("{indent}- {label}: {}\n", cell(value)),
        below => format!("{indent}- {label}:\n{below}"),
    };
    match value {
        Value::Object(fields) => fields.iter().map(|(key, field)| entry(key, field)).collect(),
        Value::Array(items) => table(items, indent).unwrap_or_else(|| {
            items.iter().zip(1_usize..).map(|(item, number)| entry(&number.to_string(), item)).collect()
        }),
        _ if indent.is_empty() => plain(value),
        _ => String::new(),
    }
}

/// For flat objects that all have the same keys.
fn table(items: &[Value], indent: &str) -> Option<String> {
    let keys: Vec<_> = items.first()?.as_object().filter(|first| !first.is_empty())?.keys().collect();
    let row = |cells: Vec<String>| {
        format!("{indent}| {} |\n", Vec::from_iter(cells.iter().map(|it| it.replace('|', "\\|"))).join(" | "))
    };
    let mut text =
        row(keys.iter().map(|key| key.to_string()).collect()) + &row(vec!["---".into(); keys.len()]);
    for item in items {
        let fields = item.as_object().filter(|fields| fields.len() == keys.len())?;
        let cells = keys.iter().map(|key| fields.get(*key).filter(|field| !is_nested(field)).map(cell));
        text += &row(cells.collect::<Option<_>>()?);
    }
    Some(text)
}

fn cell(value: &Value) -> String {
    plain(value).replace('\n', "<br>")
}
