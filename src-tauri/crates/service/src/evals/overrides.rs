//! The tool descriptions that a person has adopted, kept in the settings.

use std::collections::BTreeMap;

use belay_project::Project;
use belay_protocol::{Problem, RuleFile, ToolWords};
use belay_settings::SettingsFile;
use serde_json::{Value, json};

use crate::{Result, invalid};

const KEY: &str = "toolDescriptions";

type Descriptions = BTreeMap<String, ToolWords>;

/// Weakest first. A folder has a say only once it is trusted.
fn files(project: &Project) -> Vec<std::path::PathBuf> {
    let files = [RuleFile::User, RuleFile::Project, RuleFile::Local].into_iter();
    let in_force = files.filter(|file| *file == RuleFile::User || project.is_trusted());
    in_force.map(|file| project.places.settings_file(file)).collect()
}

fn in_file(file: &std::path::Path) -> std::result::Result<Descriptions, Problem> {
    Ok(SettingsFile::read(file)?.section(KEY)?.unwrap_or_default())
}

pub(crate) fn find(project: &Project) -> std::result::Result<Descriptions, Problem> {
    let mut all = Descriptions::new();
    for file in files(project) {
        all.extend(in_file(&file)?);
    }
    Ok(all)
}

/// A file that cannot be parsed at all is reported with the permission rules.
pub(crate) fn fault(project: &Project) -> Option<Problem> {
    files(project).iter().find_map(|file| SettingsFile::read(file).ok()?.section::<Descriptions>(KEY).err())
}

pub(super) fn read(project: &Project) -> Result<Descriptions> {
    find(project).map_err(invalid)
}

pub(super) fn adopt(project: &Project, descriptions: Descriptions) -> Result<()> {
    if !project.is_trusted() {
        return Err(invalid(
            "Descriptions saved in a folder count only once you trust it. Trust it, or pass --trust.",
        ));
    }
    let file = project.places.settings_file(RuleFile::Local);
    let save = |(tool, words): (String, ToolWords)| belay_settings::set(&file, &[KEY, &tool], &json!(words));
    descriptions.into_iter().try_for_each(save).map_err(invalid)
}

pub(super) fn take_back(project: &Project, tools: &[String]) -> Result<()> {
    let in_force = read(project)?;
    if let Some(unknown) = tools.iter().find(|tool| !in_force.contains_key(*tool)) {
        return Err(invalid(format!("No description of {unknown} is in force here.")));
    }
    for file in files(project) {
        for tool in in_file(&file).map_err(invalid)?.keys().filter(|tool| tools.contains(tool)) {
            belay_settings::set(&file, &[KEY, tool], &Value::Null).map_err(invalid)?;
        }
    }
    Ok(())
}
