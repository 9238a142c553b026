//! `AGENTS.md`, `CLAUDE.md` and their kin.

use belay_protocol::EntryBody;
use belay_scripted::say;
use belay_tests::*;

use crate::assert_holds;

async fn system_prompt(scenario: Scenario) -> String {
    scenario.model([say("Hello.")]).await.play().await.model.requests()[0].system()
}

#[tokio::test]
async fn files_load_once_each_from_the_general_to_the_particular() {
    let scenario = Scenario::new()
        .file("../home/.claude/CLAUDE.md", "MARK-1")
        .file("../CLAUDE.md", "MARK-2")
        .file("AGENTS.md", "MARK-3")
        .file(
            "CLAUDE.md",
            "@AGENTS.md\nMARK-4, see @docs/style.md.\n\n<!-- MARK-comment -->\n\n`@docs/code.md`",
        )
        .file("docs/style.md", "MARK-5")
        .file("docs/code.md", "MARK-code")
        .file("CLAUDE.local.md", "MARK-6")
        .file(".claude/rules/all.md", "MARK-7");
    let prompt = system_prompt(scenario).await;
    let marks: String = prompt.split("MARK-").skip(1).map(|rest| &rest[..1]).collect();
    assert_eq!(marks, "1234567");
}

#[tokio::test]
async fn an_override_beats_agents_md() {
    let prompt = system_prompt(
        Scenario::new().file("AGENTS.md", "MARK-plain").file("AGENTS.override.md", "MARK-override"),
    )
    .await;
    assert!(prompt.contains("MARK-override") && !prompt.contains("MARK-plain"));
}

#[tokio::test]
async fn a_file_as_people_save_it_reads_as_a_clean_one() {
    let utf16: Vec<u8> = "\u{feff}Köln\r\nrules\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        ("AGENTS.md", "\u{feff}Köln\r\nrules\r\n".as_bytes()),
        ("agents.md", &utf16),
        ("Claude.md", b"K\xf6ln\nrules"),
    ] {
        assert!(system_prompt(Scenario::new().file(name, bytes)).await.ends_with("\nKöln\nrules"), "{name}");
    }
}

#[tokio::test]
async fn a_project_cannot_import_what_the_model_may_not_read() {
    let scenario = Scenario::new()
        .file("CLAUDE.md", "@.env and @~/notes.md")
        .file(".env", "A=MARK")
        .file("../home/notes.md", "MARK");
    #[cfg(unix)]
    let scenario = scenario.file("../home/linked.md", "MARK");
    let mut run = scenario.model([say("Hello.")]).await;
    #[cfg(unix)]
    std::os::unix::fs::symlink("../home/linked.md", run.files().project.join("AGENTS.md")).unwrap();

    assert!(!run.play().await.model.requests()[0].system().contains("MARK"));
    let notice = |entry: &belay_protocol::Entry| matches!(&entry.body, EntryBody::Notice { text } if text.contains("notes.md"));
    assert!(run.entries().await.iter().any(notice));
}

#[tokio::test]
async fn deeper_files_and_path_rules_arrive_with_the_first_read_there() {
    let scenario = Scenario::new()
        .file("api/AGENTS.md", "MARK-deep")
        .file(".claude/rules/sql.md", "---\npaths:\n  - \"**/*.sql\"\n---\nMARK-rule")
        .file("api/a.sql", "select 1");
    let mut run = scenario.model([read("api/a.sql"), read("api/a.sql"), say("Done.")]).await;
    run.play().await;

    assert!(!run.model.requests()[0].system().contains("MARK"));
    ["MARK-deep", "MARK-rule"].iter().for_each(|mark| assert_holds(&run.results(1)[0].text, mark));
    assert!(!run.results(2)[0].text.contains("MARK"));
}
