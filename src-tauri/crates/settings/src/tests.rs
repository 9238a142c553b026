use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{SettingsFile, add_to_list, remove_from_list, set};

#[derive(Debug, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Server {
    base_url: String,
    #[serde(default)]
    env: BTreeMap<String, String>,
    port: Option<u16>,
}

fn saved(bytes: impl AsRef<[u8]>) -> (TempDir, PathBuf) {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("settings.json");
    fs::write(&path, bytes).unwrap();
    (folder, path)
}

fn server(bytes: impl AsRef<[u8]>) -> Result<Option<Server>, belay_protocol::Problem> {
    SettingsFile::read(&saved(bytes).1)?.section("server")
}

#[test]
fn reads_files_as_people_save_them() {
    let clean = r#"{"server": {"baseUrl": "é", "env": {"Port": "1"}}}"#;
    let utf16 = [0xff, 0xfe].into_iter().chain(clean.encode_utf16().flat_map(u16::to_le_bytes)).collect();
    let expected = Server { base_url: "é".into(), env: [("Port".into(), "1".into())].into(), port: None };
    for bytes in [
        Vec::from(clean),
        format!("\u{feff}{clean}\r\n").into(),
        utf16,
        "// mine\r\n{\"server\": {\"baseUrl\": \"é\", /* x */ \"env\": {\"Port\": \"1\",},},}".into(),
        r#"{"Server": {"BASEURL": "é", "Env": {"Port": "1"}}}"#.into(),
    ] {
        assert_eq!(server(bytes).unwrap().as_ref(), Some(&expected));
    }
    for empty in ["", " \n", "// nothing yet\n", r#"{"server": null}"#] {
        assert_eq!(server(empty).unwrap(), None);
    }
}

#[test]
fn problems_name_the_line_and_the_cause() {
    for (text, line, words) in [
        ("{\n\"server\": {\n\"baseUrl\": \"a\",\n\"port\": \"x\"}}", 4, "expected u16"),
        ("{\n\"server\": {}}", 2, "missing field `baseUrl`"),
        ("{\n\n\"server\": ]", 3, "not valid JSON"),
        ("{\"a\": 1,\n\"a\": 2}", 2, "twice"),
        ("[]", 1, "one JSON object"),
        (&"[".repeat(100_000), 1, "depth"),
    ] {
        let problem = server(text).unwrap_err();
        assert!(problem.file.ends_with("settings.json") && problem.message.contains(words), "{problem}");
        assert_eq!(problem.line, Some(line), "{problem}");
    }
}

#[test]
fn edits_keep_comments_and_other_keys() {
    let (_folder, path) =
        saved("{\r\n  // why\r\n  \"Rules\": { \"deny\": [\"a\"] },\r\n  \"x\": 1\r\n}\r\n");
    let awkward = json!("say \"b\\\"\n");
    add_to_list(&path, &["rules", "deny"], &awkward).unwrap();
    add_to_list(&path, &["rules", "deny"], &awkward).unwrap();
    remove_from_list(&path, &["rules", "deny"], &json!("a")).unwrap();
    set(&path, &["y", "z"], &json!([1])).unwrap();
    let file = SettingsFile::read(&path).unwrap();
    assert!(file.text.contains("  // why\r\n"));
    let whole: Value = file.typed("", file.root()).unwrap();
    assert_eq!(whole, json!({"Rules": {"deny": [awkward]}, "x": 1, "y": {"z": [1]}}));
}

#[test]
fn an_edit_makes_the_file_and_its_folder() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("new/settings.json");
    set(&path, &["a"], &json!(true)).unwrap();
    assert_eq!(SettingsFile::read(&path).unwrap().section("a").unwrap(), Some(true));
    set(&path, &["a"], &Value::Null).unwrap();
    assert_eq!(SettingsFile::read(&path).unwrap().section::<bool>("a").unwrap(), None);
}

#[test]
fn an_edit_leaves_a_file_that_it_does_not_understand() {
    for text in ["{\"rules\": ", "{\"rules\": 3}", "{\"rules\": {\"deny\": \"a\"}}"] {
        let (_folder, path) = saved(text);
        assert!(add_to_list(&path, &["rules", "deny"], &json!("b")).is_err());
        assert_eq!(fs::read_to_string(&path).unwrap(), text);
    }
}
