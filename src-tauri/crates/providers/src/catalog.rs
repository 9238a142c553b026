//! The bundled presets and model figures. `docs/providers.md` names their sources.

use std::collections::HashMap;
use std::sync::LazyLock;

use belay_protocol::Api;
use serde::Deserialize;

use crate::ModelSettings;

#[derive(Deserialize)]
struct Catalog {
    presets: Vec<Preset>,
    models: HashMap<String, Model>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Model {
    /// The wire on which it has deferred tools of its own.
    defers_on: Option<Api>,
    #[serde(flatten)]
    settings: ModelSettings,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Preset {
    pub name: String,
    pub label: String,
    pub api: Api,
    pub base_url: String,
    pub base_url_variable: Option<String>,
    pub key_variables: Vec<String>,
    #[serde(default)]
    pub needs_key: bool,
    #[serde(default)]
    pub server: Server,
    /// Best first.
    #[serde(default)]
    pub models: Vec<String>,
}

/// The servers that need more than their wire says.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Server {
    #[default]
    Plain,
    Deepseek,
    Gemini,
    Kimi,
    Llamacpp,
    Lmstudio,
    Openrouter,
    Qwen,
}

static CATALOG: LazyLock<Catalog> = LazyLock::new(|| {
    serde_json::from_str(include_str!("catalog.json")).expect("the bundled catalog is valid")
});

pub fn presets() -> &'static [Preset] {
    &CATALOG.presets
}

/// `llama.cpp`, `LM Studio` and `lm-studio` all find their preset.
pub fn preset(name: &str) -> Option<&'static Preset> {
    let plain: String = name.to_lowercase().chars().filter(|character| character.is_alphanumeric()).collect();
    let plain = if plain == "openaicompatible" { "custom" } else { &plain };
    presets().iter().find(|preset| preset.name == plain)
}

pub fn model(id: &str) -> ModelSettings {
    find(id).map(|model| model.settings).unwrap_or_default()
}

pub fn defers_on(id: &str, api: Api) -> bool {
    find(id).is_some_and(|model| model.defers_on == Some(api))
}

/// Also finds a model behind a gateway's `vendor/` prefix or with a date at its end.
fn find(id: &str) -> Option<&'static Model> {
    let id = id.rsplit('/').next().unwrap_or(id);
    let dated = id.rsplit_once('-').filter(|(_, date)| date.len() == 8 && date.parse::<u32>().is_ok());
    CATALOG.models.get(dated.map_or(id, |(id, _)| id))
}
