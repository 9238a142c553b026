//! A server's input schema: checking input against it, and a form of it that every provider takes.

use boon::{Compiler, SchemaIndex, Schemas, SchemeUrlLoader, ValidationError};
use serde_json::{Map, Value, json};

/// Providers reject these at the top of a schema, and with them the whole request.
const NOT_AT_THE_TOP: [&str; 8] = ["allOf", "anyOf", "oneOf", "not", "enum", "if", "then", "else"];
/// A few references can stand for a schema of any size.
const MOST_INLINED_VALUES: usize = 5000;
const DEEPEST_REFERENCE: usize = 12;
const MOST_FAULTS: usize = 6;

pub(crate) fn for_models(original: &Value) -> Result<Value, &'static str> {
    if !original.is_object() {
        return Err("its input schema is not an object");
    }
    let mut inliner =
        Inliner { root: original, open: Vec::new(), room: MOST_INLINED_VALUES, kept_any: false };
    let mut schema = original.clone();
    let definitions = ["$defs", "definitions"].map(|key| (key, take(&mut schema, key)));
    inliner.visit(&mut schema);
    for (key, kept) in definitions.into_iter().filter(|(_, kept)| inliner.kept_any && kept.is_some()) {
        schema[key] = json!(kept);
    }
    let allows_objects =
        |kind: &Value| kind == "object" || kind.as_array().is_some_and(|all| all.contains(&json!("object")));
    if !schema.get("type").is_none_or(allows_objects) {
        return Err("its input is not an object");
    }
    take(&mut schema, "$schema");
    schema["type"] = json!("object");
    if !schema["properties"].is_object() {
        schema["properties"] = json!({});
    }
    flatten(&mut schema);
    Ok(schema)
}

fn take(schema: &mut Value, key: &str) -> Option<Value> {
    schema.as_object_mut()?.shift_remove(key)
}

/// Lifts the fields of a union's branches to the top, and tells the rest in the description.
fn flatten(schema: &mut Value) {
    let conditions: Map<_, _> =
        NOT_AT_THE_TOP.iter().filter_map(|&key| Some((key.to_owned(), take(schema, key)?))).collect();
    if conditions.is_empty() {
        return;
    }
    for branch in conditions.values().filter_map(Value::as_array).flatten() {
        for (name, field) in branch["properties"].as_object().into_iter().flatten() {
            let known = &mut schema["properties"][name];
            *known = if known.is_null() || known == field {
                field.clone()
            } else {
                json!({"anyOf": [known.take(), field]})
            };
        }
        for name in branch["required"].as_array().into_iter().flatten().filter_map(Value::as_str) {
            if schema["properties"].get(name).is_none() {
                schema["properties"][name] = json!({});
            }
        }
    }
    let before = schema["description"].as_str().unwrap_or_default();
    let conditions = belay_text::shorten(&Value::Object(conditions).to_string(), 2000);
    schema["description"] = json!(format!("{before} The input must also fit: {conditions}").trim_start());
}

/// Puts each definition where it is used, since some providers drop references. One that refers to
/// itself stays a reference from the second level on.
struct Inliner<'a> {
    root: &'a Value,
    open: Vec<String>,
    room: usize,
    kept_any: bool,
}

impl Inliner<'_> {
    fn visit(&mut self, value: &mut Value) {
        if !self.open.is_empty() {
            self.room = self.room.saturating_sub(1);
        }
        match value {
            Value::Array(items) => items.iter_mut().for_each(|item| self.visit(item)),
            Value::Object(fields) => {
                fields.values_mut().for_each(|field| self.visit(field));
                if let Some(Value::String(reference)) = fields.get("$ref").cloned() {
                    self.inline(reference, fields);
                }
                // OpenAI rejects a list that does not say what it holds.
                if fields.get("type").is_some_and(|kind| kind == "array") {
                    fields.entry("items").or_insert(json!({}));
                }
            }
            _ => {}
        }
    }

    fn inline(&mut self, reference: String, fields: &mut Map<String, Value>) {
        let Some(target) = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer)) else {
            // An anchor may lead into the definitions. Nothing outside the schema is ever fetched.
            match reference.starts_with('#') {
                true => self.kept_any = true,
                false => drop(fields.shift_remove("$ref")),
            }
            return;
        };
        if reference == "#"
            || self.open.contains(&reference)
            || self.open.len() >= DEEPEST_REFERENCE
            || self.room == 0
        {
            self.kept_any = true;
            return;
        }
        let mut target = target.clone();
        self.open.push(reference);
        self.visit(&mut target);
        self.open.pop();
        fields.shift_remove("$ref");
        for (key, value) in target.as_object_mut().map(std::mem::take).unwrap_or_default() {
            fields.entry(key).or_insert(value);
        }
    }
}

pub(crate) struct Checker(Schemas, SchemaIndex);

impl Checker {
    /// Absent for a schema that is not valid, whose server must then do its own checking.
    pub fn new(schema: &Value) -> Option<Self> {
        const ADDRESS: &str = "mcp://tool/input.json";
        let (mut compiler, mut schemas) = (Compiler::new(), Schemas::new());
        // The usual loader would read any file that a reference names.
        compiler.use_loader(Box::new(SchemeUrlLoader::new()));
        compiler.add_resource(ADDRESS, schema.clone()).ok()?;
        let index = compiler.compile(ADDRESS, &mut schemas).ok()?;
        Some(Self(schemas, index))
    }

    pub fn check(&self, input: &Value) -> Result<(), String> {
        self.0.validate(input, self.1).map_err(|error| {
            let mut faults = Vec::new();
            gather(&error, &mut faults);
            belay_text::shorten(&faults.join("; "), 600)
        })
    }
}

fn gather(error: &ValidationError, faults: &mut Vec<String>) {
    if error.causes.is_empty() && faults.len() < MOST_FAULTS {
        let place = error.instance_location.to_string();
        faults.push(if place.is_empty() {
            error.kind.to_string()
        } else {
            format!("at {place}: {}", error.kind)
        });
    }
    error.causes.iter().for_each(|cause| gather(cause, faults));
}
