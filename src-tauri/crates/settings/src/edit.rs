//! Changes one value and leaves the person's comments, layout and other keys as they were.
//!
//! A file that cannot be parsed is never written. The result is saved as UTF-8.

use std::path::Path;
use std::sync::{Mutex, PoisonError};

use belay_protocol::Problem;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use serde_json::Value;

use crate::file::{SettingsFile, problem, syntax};

/// Sets the value at a path of keys, making the file and the objects on the way. Null removes the key.
pub fn set(path: &Path, keys: &[&str], value: &Value) -> Result<(), Problem> {
    edit(path, keys, |object, key| {
        match (object.get(key), value) {
            (Some(property), Value::Null) => property.remove(),
            (Some(property), _) => property.set_value(input(value)),
            (None, Value::Null) => {}
            (None, _) => drop(object.append(key, input(value))),
        }
        Some(())
    })
}

/// Does nothing if the list holds the item already.
pub fn add_to_list(path: &Path, keys: &[&str], item: &Value) -> Result<(), Problem> {
    edit(path, keys, |object, key| {
        let list = object.array_value_or_create(key)?;
        if !list.elements().iter().any(|element| element.to_serde_value().as_ref() == Some(item)) {
            list.ensure_multiline();
            list.append(input(item));
        }
        Some(())
    })
}

pub fn remove_from_list(path: &Path, keys: &[&str], item: &Value) -> Result<(), Problem> {
    edit(path, keys, |object, key| {
        if object.get(key).is_some() {
            let elements = object.array_value(key)?.elements().into_iter();
            let equal = elements.filter(|element| element.to_serde_value().as_ref() == Some(item));
            equal.for_each(|element| element.remove());
        }
        Some(())
    })
}

/// `change` gets the object that holds the last key, and fails when the value there is of the wrong kind.
fn edit(
    path: &Path,
    keys: &[&str],
    change: impl FnOnce(&CstObject, &str) -> Option<()>,
) -> Result<(), Problem> {
    // Two approvals may be saved at once, and neither may be lost.
    static EDITING: Mutex<()> = Mutex::new(());
    let _editing = EDITING.lock().unwrap_or_else(PoisonError::into_inner);

    let unchanged = |why: String| problem(path, None, format!("was not changed: {why}"));
    let before = SettingsFile::read(path)?.text;
    let root = CstRootNode::parse(&before, &syntax()).map_err(|e| unchanged(e.to_string()))?;
    let apply = || {
        let (last, parents) = keys.split_last()?;
        let mut object = root.object_value_or_create()?;
        for key in parents {
            object = object.object_value_or_create(&claim(&object, key))?;
        }
        change(&object, &claim(&object, last))
    };
    apply().ok_or_else(|| unchanged(format!("\"{}\" holds another kind of value", keys.join("."))))?;
    let after = root.to_string();
    if after == before {
        return Ok(());
    }
    belay_os::save::save_without_journal(path, after.as_bytes()).map_err(|error| unchanged(error.to_string()))
}

/// The key as this object spells it. A null there reads as absent, and so makes way.
fn claim(object: &CstObject, key: &str) -> String {
    let key = spelling(object, key);
    let value = object.get(&key).and_then(|property| property.value()?.to_serde_value());
    if let (Some(property), Some(Value::Null)) = (object.get(&key), value) {
        property.remove();
    }
    key
}

fn spelling(object: &CstObject, key: &str) -> String {
    let mut names = object.properties().into_iter().filter_map(|property| property.decoded_name());
    let other = names.find(|name| name.eq_ignore_ascii_case(key));
    other.filter(|_| object.get(key).is_none()).unwrap_or_else(|| key.to_owned())
}

fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(*flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text.clone()),
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        Value::Object(entries) => {
            CstInputValue::Object(entries.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
    }
}
