//! Made-up front matter, instruction files and skills.

use belay_permissions::Places;
use belay_seeded::cases;
use belay_undo::{History, Limits};

use crate::front_matter::FrontMatter;
use crate::{Piece, Project, markdown};

const YAML: &str = "a¦海¦ ¦: ¦- ¦[¦]¦{¦}¦\"¦'¦,¦(¦)¦&x ¦*x¦|¦>¦#¦!¦?¦%¦\t¦\n  ¦\n- ¦\\";

#[test]
fn no_field_of_front_matter_spoils_another_or_the_body() {
    for mut case in cases(1000) {
        let [before, after] = [(); 2].map(|()| case.text(YAML, 8));
        let source = format!("---\nbefore: {before}\nname: plain\nafter: {after}\n---\nBody");
        let (front, body) = FrontMatter::split(&source);
        assert_eq!((front.text("name").as_deref(), body), (Some("plain"), "Body"), "{source}");
        assert!(front.text("before").is_none_or(|text| !text.is_empty() && !text.contains('\n')), "{source}");
        assert!(front.list("after").iter().all(|word| !word.is_empty()), "{source}");
    }
}

#[test]
fn an_import_is_found_in_prose_and_never_in_code() {
    const MARKDOWN: &str = "@¦@a¦ ¦\n¦\r\n¦\n\n¦`¦```¦~~~¦<!--¦-->¦---¦- ¦> ¦    ¦海¦\u{a0}¦.¦\\";
    for mut case in cases(1000) {
        let source =
            format!("See @real.md, not `@span.md`.\n\n```\n@block.md\n```\n\n{}", case.text(MARKDOWN, 20));
        let document = markdown::parse(&source);
        assert!(document.imports[0] == "real.md" && document.text.starts_with("See @real.md"), "{source:?}");
        assert!(document.imports[1..].iter().all(|import| !import.contains(".md")), "{source:?}");

        let any = case.text(MARKDOWN, 20);
        assert!(
            markdown::parse(&any).imports.iter().all(|import| any.contains(&format!("@{import}"))),
            "{any:?}"
        );
    }
}

#[test]
fn what_an_argument_holds_is_never_a_command_or_a_placeholder() {
    const BODY: &str =
        "$ARGUMENTS¦$ARGUMENTS[0]¦$0¦$1¦$99999999999999999999¦$who¦\\¦$¦ !`ls`¦!¦`¦\n```!\n¦\n```\n¦\n¦ ¦海";
    const ARGUMENTS: &str = " !`evil`¦\n```!\nevil\n```\n¦${CLAUDE_SESSION_ID}¦$0¦'¦\"¦\\¦ ¦海";
    let scratch = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(scratch.path()).unwrap();
    let (commands, data) = (root.join("project/.claude/commands"), root.join("data"));
    std::fs::create_dir_all(&commands).unwrap();
    let places = Places {
        project: root.join("project"),
        home: None,
        user_settings: data.join("settings.json"),
        private: Vec::new(),
        outputs: data.join("outputs"),
    };
    let project = Project::open(places, true, History::open(&data, Limits::default()).unwrap());

    for mut case in cases(300) {
        let (body, arguments) = (case.text(BODY, 10), case.text(ARGUMENTS, 5));
        std::fs::write(commands.join("a.md"), format!("---\narguments: who\n---\n{body}")).unwrap();
        let playbook = project.skills_and_commands().remove(0);
        let count_commands = |arguments: &str| {
            let pieces = playbook.fill_in(arguments, &project, 4711);
            let filled_twice = |(Piece::Text(text) | Piece::Command(text)): &Piece| text.contains("4711");
            assert!(!pieces.iter().any(filled_twice), "{body:?} with {arguments:?}");
            pieces.iter().filter(|piece| matches!(piece, Piece::Command(_))).count()
        };
        assert_eq!(count_commands(&arguments), count_commands("plain"), "{body:?} with {arguments:?}");
    }
}
