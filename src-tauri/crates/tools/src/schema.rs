//! Input schemas, as small as they can be and still say everything.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

pub(crate) fn schema_of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| {
        settings.inline_subschemas = true;
        settings.meta_schema = None;
    });
    let generator = settings.with_transform(RecursiveTransform(compact)).into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    schema.remove("description");
    schema.insert("additionalProperties".into(), false.into());
    schema.to_value()
}

/// Drops what only restates the Rust type. An optional field is one that is not `required`.
fn compact(schema: &mut Schema) {
    for keyword in ["title", "format", "default"] {
        schema.remove(keyword);
    }
    if schema.get("minimum").is_some_and(|minimum| minimum == 0) {
        schema.remove("minimum");
    }
    if let Some(Value::Array(values)) = schema.get_mut("enum") {
        values.retain(|value| !value.is_null());
    }
    if let Some([only, null]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice)
        && null == "null"
    {
        schema.insert("type".into(), only.clone());
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}

/// The fields in one line, for an error: `file_path (string, required), limit (integer)`.
pub fn describe_fields(schema: &Value) -> String {
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let field = |(name, field): (&String, &Value)| {
        let kind = field.get("type").map_or("any".to_owned(), |kind| kind.to_string().replace('"', ""));
        format!("{name} ({kind}{})", if required.contains(&name.as_str().into()) { ", required" } else { "" })
    };
    let fields: Vec<_> = schema["properties"].as_object().into_iter().flatten().map(field).collect();
    if fields.is_empty() { "none".to_owned() } else { belay_text::shorten(&fields.join(", "), 1000) }
}
