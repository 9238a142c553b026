//! The settings that are not about permissions. They are read afresh for each turn.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::Path;

use belay_os::launch::Environment;
use belay_permissions::Places;
use belay_protocol::{Problem, RuleFile};
use belay_providers::ProviderSettings;
use belay_settings::SettingsFile;
use belay_tools::Budgets;
use serde::Deserialize;
use serde::de::DeserializeOwned;

const MEGABYTE: u64 = 1_000_000;

/// Only the person's own file has a say here: a project must not pick where keys and code are sent.
#[derive(Default)]
pub(crate) struct UserSettings {
    pub provider: Option<String>,
    pub model: Option<String>,
    pub providers: BTreeMap<String, ProviderSettings>,
    pub storage: Storage,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub(crate) struct Storage {
    output_megabytes: Option<u64>,
    all_outputs_megabytes: Option<u64>,
    undo_megabytes: Option<u64>,
    undo_file_megabytes: Option<u64>,
}

impl UserSettings {
    pub fn read(file: &Path) -> Result<Self, Problem> {
        let file = SettingsFile::read(file)?;
        Ok(Self {
            provider: file.section("provider")?,
            model: file.section("model")?,
            providers: file.section("providers")?.unwrap_or_default(),
            storage: file.section("storage")?.unwrap_or_default(),
        })
    }
}

impl Storage {
    pub fn output_caps(&self) -> belay_output::Caps {
        let usual = belay_output::Caps::default();
        belay_output::Caps {
            per_output: bytes_or(self.output_megabytes, usual.per_output),
            total: bytes_or(self.all_outputs_megabytes, usual.total),
        }
    }

    pub fn undo_limits(&self) -> belay_undo::Limits {
        let usual = belay_undo::Limits::default();
        belay_undo::Limits {
            store_bytes: bytes_or(self.undo_megabytes, usual.store_bytes),
            file_bytes: bytes_or(self.undo_file_megabytes, usual.file_bytes),
            ..usual
        }
    }
}

fn bytes_or(megabytes: Option<u64>, usual: u64) -> u64 {
    megabytes.map_or(usual, |megabytes| megabytes.saturating_mul(MEGABYTE))
}

/// From the local, project and user files.
pub(crate) struct ToolSettings {
    pub budgets: Budgets,
    /// Names, each with the switch that turned it off.
    pub switched_off: Vec<(String, String)>,
    pub problems: Vec<Problem>,
}

impl ToolSettings {
    pub fn read(places: &Places, environment: &Environment) -> Self {
        // A file that cannot be parsed at all is reported with the permission rules.
        let read = |file| SettingsFile::read(&places.settings_file(file)).ok();
        let files: Vec<_> =
            [RuleFile::Local, RuleFile::Project, RuleFile::User].into_iter().filter_map(read).collect();
        let mut problems = Vec::new();
        let budgets = sections(&files, "budgets", &mut problems).into_iter().next().unwrap_or_default();

        let in_files = sections::<Vec<String>>(&files, "disabledTools", &mut problems).into_iter().flatten();
        let variable =
            environment.get(OsStr::new("BELAY_DISABLE_TOOLS")).and_then(|names| names.to_str()).unwrap_or("");
        let in_variable =
            variable.split(',').map(|name| (name.trim().to_owned(), "BELAY_DISABLE_TOOLS".to_owned()));
        let switched_off =
            in_variable.chain(in_files.map(|name| (name, "the disabledTools setting".to_owned())));
        Self { budgets, switched_off: switched_off.collect(), problems }
    }
}

fn sections<T: DeserializeOwned>(files: &[SettingsFile], key: &str, problems: &mut Vec<Problem>) -> Vec<T> {
    files
        .iter()
        .filter_map(|file| file.section(key).map_err(|problem| problems.push(problem)).ok()?)
        .collect()
}
