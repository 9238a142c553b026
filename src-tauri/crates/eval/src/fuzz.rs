//! Made-up tasks, answers and results.

use belay_protocol::ResultFormat;
use belay_seeded::cases;
use serde_json::{Value, json};

use crate::{Suite, answer, formats};

#[test]
fn any_task_is_loaded_with_a_verifier_or_refused_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("tasks")).unwrap();
    std::fs::write(folder.path().join("suite.json"), "{}").unwrap();
    for mut case in cases(300) {
        let verify = json!([{"answer": [["a", 1]], "lacks": "b"}, {"file": "a", "matches": "a"}, {"command": "true", "exit": 1}]);
        let mut task = json!({"prompt": "Go.", "split": "train", "folder": null, "verify": verify});
        case.reshape(&mut task, "answer¦file¦absent¦unchanged¦judge¦matches¦(¦..¦海¦");
        std::fs::write(folder.path().join("tasks/a.json"), format!("{task:#}")).unwrap();
        match Suite::load(folder.path()) {
            Ok(suite) => assert!(!suite.tasks[0].verifiers.is_empty(), "{task}"),
            Err(problems) => assert!(problems[0].line.is_some(), "{task}"),
        }
    }
}

#[test]
fn the_last_answer_is_found_whatever_comes_before_it() {
    const PROSE: &str = "<reasoning>¦<FEEDBACK>¦</answer>¦<¦>¦İ¦海¦1¦,000¦.¦-¦$¦ ¦\n";
    for mut case in cases(1000) {
        let number = case.u32(..1000);
        let message = format!("{}<answer>It is {number},000.0!</Answer>", case.text(PROSE, 10));
        let found = answer::parts(&message).answer;
        assert!(answer::mentions(&found, &(number * 1000).to_string()), "{message:?} gave {found:?}");
        assert!(!answer::mentions(&found, &(number * 1000 + 1).to_string()), "{message:?}");

        let any = case.text(PROSE, 10);
        assert_eq!(answer::mentions(&any, &any), !answer::words(&any).is_empty(), "{any:?}");
    }
}

#[test]
fn json_is_found_in_prose_and_stays_text_in_xml() {
    for mut case in cases(1000) {
        let value = case.object("a¦<script>¦&¦\"¦|¦{¦\n¦\0¦海¦", 3);
        let prose = format!("{}{value}{}", case.text("```json\n¦{a ¦}¦\"¦海", 4), case.text("```¦}¦{", 3));
        assert_eq!(answer::json_in::<Value>(&prose), Ok(value.clone()), "{prose:?}");

        let as_format = |format| formats::reformat(&value.to_string(), format).unwrap();
        let xml = as_format(ResultFormat::Xml);
        assert!(!xml.contains("<script") && !xml.contains('\0'), "{xml}");
        assert_eq!(xml.matches('<').count(), 2 * xml.matches("</").count(), "{xml}");
        assert_eq!(
            as_format(ResultFormat::Markdown).contains('海'),
            value.to_string().contains('海'),
            "{value}"
        );
    }
}
