//! Files as people and their editors save them give what clean ones give, or the cause and the place.

use belay_scripted::{ScriptedModel, say};
use belay_tests::*;
use serde_json::json;

use super::{assert_ends, finished};
use crate::assert_holds;

/// The same text from other editors and systems.
fn encoded(text: &str) -> [Vec<u8>; 5] {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16 = |unit: fn(u16) -> [u8; 2]| windows.encode_utf16().flat_map(unit).collect();
    [
        text.into(),
        text.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        windows.into(),
    ]
}

/// With comments and trailing commas, and with these keys in capitals.
fn typed_by_hand(json: &serde_json::Value, keys: &[&str]) -> String {
    let untidy = format!("// Mine.\n{json:#}\n/* The end. */\n").replace("\n  }", ", // Why.\n  }");
    keys.iter()
        .fold(untidy, |text, key| text.replace(&format!("\"{key}\""), &format!("\"{}\"", key.to_uppercase())))
}

#[tokio::test]
async fn settings_servers_and_suites_read_as_clean_ones() {
    let server = |name: &str| json!({"mcpServers": {name: {"command": program("mcp-fixture"), "args": []}}});
    let files = [
        ("../data/settings.json", json!({"disabledTools": ["Glob"]})),
        (".belay/settings.json", json!({"permissions": {"deny": ["Grep"]}})),
        (".claude/settings.local.json", json!({"permissions": {"deny": ["Write"]}})),
        (".mcp.json", server("shared")),
        ("named.json", server("named")),
        ("evals/suite.json", json!({"limits": {"rounds": 3}})),
        ("evals/tasks/sum.json", json!({"prompt": "Zähle.", "split": "train", "verify": [{"answer": 3}]})),
    ];
    let keys = "disabledTools permissions deny mcpServers command args limits rounds prompt split train verify answer";
    let keys = Vec::from_iter(keys.split(' '));
    let scratch = Scratch::default();
    let listings = async || {
        let tools = finished(scratch.belay(&["tools", "--trust", "--mcp-config", "named.json"])).await;
        [tools, finished(scratch.belay(&["eval", "list"])).await]
    };

    files.iter().for_each(|(name, json)| scratch.write(name, json.to_string()));
    let clean = listings().await;
    assert_eq!(clean[0].1.matches("denied").count(), 2);
    for part in ["disabledTools", "mcp__shared__echo", "mcp__named__echo"] {
        assert_ends(&clean[0], 0, part);
    }
    assert_ends(&clean[1], 0, "Zähle.");
    for form in 0..5 {
        files
            .iter()
            .for_each(|(name, json)| scratch.write(name, &encoded(&typed_by_hand(json, &keys))[form]));
        assert_eq!(listings().await, clean, "form {form}");
    }
}

#[tokio::test]
async fn a_file_that_cannot_be_understood_is_named_with_its_line() {
    // Quotes from a word processor, and a Windows path with single backslashes.
    for mistake in ["{\n“key”: 1}", "{\n\"key\": \"C:\\Users\"}"] {
        let scratch = Scratch::default();
        let names = ["../data/settings.json", ".belay/settings.local.json", ".mcp.json", "named.json"];
        names.iter().for_each(|name| scratch.write(name, mistake));
        let (_, printed) = finished(scratch.belay(&["tools", "--trust", "--mcp-config", "named.json"])).await;
        for name in ["settings.json", "settings.local.json", ".mcp.json", "named.json"] {
            assert_holds(&printed, &format!("{name}:2"));
        }
    }
}

#[tokio::test]
async fn instructions_skills_and_commands_read_as_clean_ones() {
    let scratch = Scratch::default();
    let request_with = async |form: usize, [description, paths]: [&str; 2]| {
        for (name, text) in [
            ("CLAUDE.md", "Regel für alle.\n@docs/more.md\n".to_owned()),
            ("docs/more.md", "Imported.\n".to_owned()),
            (".claude/rules/sql.md", format!("---\n{paths}\n---\nOnly for SQL.\n")),
            (".claude/skills/tidy/SKILL.md", format!("---\n{description}\n---\nBody.\n")),
            (".claude/commands/greet.md", "---\narguments: who\n---\nGrüße $who.\nTwice.\n".to_owned()),
        ] {
            scratch.write(name, &encoded(&text)[form]);
        }
        let model = ScriptedModel::start([say("Done.")]).await;
        assert_ends(&finished(scratch.belay_run(&model, &["/greet all"])).await, 0, "Done.");
        let request = &model.requests()[0];
        // Without the date, which may change meanwhile.
        let instructions = request.system().split_once("## CLAUDE.md").unwrap().1.to_owned();
        format!("{instructions}{}{}", request.body["tools"], request.user_text())
    };

    let clean = request_with(0, ["description: \"Tidies: a file\"", "paths:\n  - \"**/*.sql\""]).await;
    ["für alle", "Imported.", "Tidies: a file", "Grüße all.\nTwice."]
        .iter()
        .for_each(|part| assert_holds(&clean, part));
    assert!(!clean.contains("Only for SQL"));
    for form in 0..5 {
        assert_eq!(
            request_with(form, ["Description: Tidies: a file", "Paths: **/*.sql"]).await,
            clean,
            "form {form}"
        );
    }
}
