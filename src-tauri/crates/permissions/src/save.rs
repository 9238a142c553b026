//! Writes rules and sandbox grants to Belay's own settings files.

use belay_protocol::{Problem, RuleFile, SandboxGrants, Verdict};
use serde_json::json;

use crate::policy::Places;
use crate::rule::Rule;

/// Refuses a rule that would not load again.
pub fn add_rule(places: &Places, file: RuleFile, verdict: Verdict, rule: &str) -> Result<(), Problem> {
    let path = places.settings_file(file);
    Rule::parse(rule, verdict, places.anchors(), "").map_err(|why| Problem {
        file: path.display().to_string(),
        line: None,
        message: format!("the rule {rule} was not saved: {why}"),
    })?;
    belay_settings::add_to_list(&path, &list(verdict), &json!(rule))
}

pub fn remove_rule(places: &Places, file: RuleFile, verdict: Verdict, rule: &str) -> Result<(), Problem> {
    belay_settings::remove_from_list(&places.settings_file(file), &list(verdict), &json!(rule))
}

pub fn set_grants(places: &Places, file: RuleFile, grants: &SandboxGrants) -> Result<(), Problem> {
    belay_settings::set(&places.settings_file(file), &["sandbox"], &json!(grants))
}

fn list(verdict: Verdict) -> [&'static str; 2] {
    let key = match verdict {
        Verdict::Allow => "allow",
        Verdict::Ask => "ask",
        Verdict::Deny => "deny",
    };
    ["permissions", key]
}
