//! Made-up settings, in made-up layouts.

use std::path::Path;

use belay_seeded::{Case, cases};
use serde_json::{Value, json};

use crate::{SettingsFile, add_to_list, remove_from_list, set};

const WORDS: &str = "a¦b¦c¦海¦\"¦\\¦/*¦,¦\n¦\u{2028}¦\0¦";
const GAPS: &str = " ¦\n¦\r\n¦\t¦/* note */¦// note\n";

/// With comments, odd spacing and trailing commas.
fn untidy(value: &Value, case: &mut Case) -> String {
    let (ends, parts): (_, Vec<_>) = match value {
        Value::Array(items) => (["[", "]"], items.iter().map(|item| untidy(item, case)).collect()),
        Value::Object(fields) => {
            let field =
                |(key, field)| format!("{}{}:{}", case.text(GAPS, 2), json!(key), untidy(field, case));
            (["{", "}"], fields.iter().map(field).collect())
        }
        scalar => return format!("{}{scalar}{}", case.text(GAPS, 2), case.text(GAPS, 1)),
    };
    let comma = if !parts.is_empty() && case.bool() { "," } else { "" };
    format!("{}{}{comma}{}{}", ends[0], parts.join(","), case.text(GAPS, 2), ends[1])
}

fn whole(file: &SettingsFile) -> Value {
    file.typed("", file.root()).unwrap()
}

#[test]
fn any_layout_reads_the_same_and_any_mistake_has_a_line() {
    for mut case in cases(1000) {
        let value = case.object(WORDS, 3);
        let text = untidy(&value, &mut case);
        assert_eq!(whole(&SettingsFile::parse(Path::new("f"), text.clone()).unwrap()), value, "{text}");

        let mangled = case.mangle(&text, "{¦}¦[¦]¦\"¦'¦\\¦\\u¦\\ud800¦:¦,¦/¦*¦海¦1e999¦0x¦-¦+¦\n");
        match SettingsFile::parse(Path::new("f"), mangled.clone()) {
            Ok(file) => assert!(whole(&file).is_object()),
            Err(problem) => {
                assert!(
                    (1..=mangled.replace("\r\n", "\n").split(['\n', '\r']).count() as u32)
                        .contains(&problem.line.unwrap()),
                    "{mangled}"
                );
            }
        }
    }
}

#[test]
fn an_edit_changes_its_value_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("settings.json");
    for mut case in cases(500) {
        let mut expected = case.object(WORDS, 3);
        let before = untidy(&expected, &mut case);
        std::fs::write(&path, &before).unwrap();
        let (keys, item) = ([case.scrap(WORDS), case.scrap(WORDS)], json!([case.json(WORDS, 2)]));
        let mut list = expected[keys[0]][keys[1]].as_array().cloned().unwrap_or_default();
        let (edited, value) = if case.bool() {
            (set(&path, &keys, &item), item)
        } else if let Some(first) = list.first().cloned() {
            list.retain(|other| *other != first);
            (remove_from_list(&path, &keys, &first), list.into())
        } else {
            (add_to_list(&path, &keys, &item), json!([item]))
        };

        let after =
            SettingsFile::read(&path).unwrap_or_else(|problem| panic!("{problem}: {keys:?} in {before}"));
        if edited.is_ok() {
            expected[keys[0]][keys[1]] = value;
            assert_eq!(whole(&after), expected, "{keys:?} in {before}");
        } else {
            let holder = &expected[keys[0]];
            assert!(
                !holder.is_null() && !holder.is_object() || !holder[keys[1]].is_null(),
                "{keys:?} in {before}"
            );
            assert_eq!(after.text, before);
        }
    }
}
