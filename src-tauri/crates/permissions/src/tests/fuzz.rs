//! Made-up rules, and damaged indexes of git. `generated.rs` has the made-up commands.

use belay_protocol::Verdict;
use belay_seeded::cases;
use serde_json::json;

use super::project::Project;

#[test]
fn any_rule_is_in_force_or_reported_and_never_outweighs_a_deny() {
    const TOOLS: &str = "Bash¦Read¦Edit¦WebFetch¦Agent¦mcp__¦mcp__a__*¦*¦İ¦";
    const PATTERNS: &str = "*¦**¦/¦//¦~¦.¦..¦{¦}¦,¦[¦]¦!¦?¦:¦:*¦(¦)¦domain:¦docs¦git push¦ ¦é¦\\¦\0";
    let project = Project::new();
    for mut case in cases(300) {
        let rule = format!("{}({})", case.scrap(TOOLS), case.text(PATTERNS, 6));
        let list = case.scrap("allow¦ask¦deny");
        let mut rules = json!({"allow": [], "ask": [], "deny": ["Bash(git push *)", "Read(docs/**)"]});
        rules[list].as_array_mut().unwrap().push(json!(rule));
        project.permit(rules);

        let policy = project.policy();
        assert_eq!(policy.views.len() + policy.problems().len(), 3, "{list} {rule:?}");
        for command in ["git push origin", "cat docs/guide.md"] {
            assert_eq!(project.run_under(&policy, command).verdict, Verdict::Deny, "{list} {rule:?}");
        }
    }
}

#[test]
fn a_tracked_secret_is_seen_in_any_version_of_the_index_and_damage_changes_no_other_verdict() {
    let project = Project::new();
    let (policy, index) = (project.policy(), project.path(".git/index"));
    assert_eq!(project.run_under(&policy, "git grep KEY").verdict, Verdict::Allow);
    project.git("add --force .env");
    for version in [2, 4] {
        project.git(&format!("update-index --index-version {version}"));
        assert_eq!(project.run_under(&policy, "git grep KEY").verdict, Verdict::Ask);
        let sound = std::fs::read(&index).unwrap();
        for mut case in cases(200) {
            std::fs::write(&index, case.damage(&sound)).unwrap();
            assert_eq!(project.run_under(&policy, "git grep KEY; cat .env").verdict, Verdict::Ask);
        }
        std::fs::write(&index, sound).unwrap();
    }
}
