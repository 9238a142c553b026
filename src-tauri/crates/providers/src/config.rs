//! Everything that a client needs, settled.

use std::collections::BTreeMap;
use std::time::Duration;

use belay_protocol::{Api, ModelChoice};
use reqwest::Url;

use crate::catalog::{self, Server};
use crate::credentials::KeySource;
use crate::http::is_loopback;
use crate::{ModelInfo, ModelSettings};

/// Made by [`crate::Providers`]. It holds secrets, so it cannot be printed.
#[derive(Clone, PartialEq)]
pub struct Config {
    pub retries: Retries,
    pub(crate) provider: String,
    /// How messages name the provider.
    pub(crate) label: String,
    pub(crate) api: Api,
    pub(crate) server: Server,
    pub(crate) base_url: Url,
    /// Whether `base_url` is the preset's own, and no gateway that may lag behind it.
    pub(crate) direct: bool,
    pub(crate) headers: BTreeMap<String, String>,
    pub(crate) proxy: Option<String>,
    pub(crate) key: KeySource,
    pub(crate) model: String,
    pub(crate) model_settings: ModelSettings,
    pub(crate) effort: Option<String>,
    pub(crate) text_tools: bool,
    pub(crate) native_deferral: bool,
    pub(crate) idle_limit: Duration,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Retries {
    pub most: u32,
    /// Doubles with each retry, up to sixteen times this.
    pub first_delay: Duration,
    /// Keep trying for as long as the network is down. For a front end that has a Stop button.
    pub wait_while_offline: bool,
}

impl Default for Retries {
    fn default() -> Self {
        Self { most: 8, first_delay: Duration::from_millis(500), wait_while_offline: false }
    }
}

/// Assumed of a model of which nothing is known.
pub(crate) const LOCAL_CONTEXT: u64 = 32_768;
const HOSTED_CONTEXT: u64 = 128_000;
const ANTHROPIC_CONTEXT: u64 = 200_000;
const OUTPUT: u64 = 32_000;

impl Config {
    /// Uses this key and no other, as when there is no keychain to save a typed one in.
    pub fn with_key(self, key: &str) -> Self {
        Self { key: KeySource::given(key, None), ..self }
    }

    pub fn is_local_and_keyless(&self) -> bool {
        matches!(self.key, KeySource::Keychain { only_when_refused: true, .. })
    }

    pub fn choice(&self) -> ModelChoice {
        ModelChoice { provider: self.provider.clone(), model: self.model.clone() }
    }

    pub(crate) fn is_local(&self) -> bool {
        is_loopback(&self.base_url)
    }

    /// `path` under the base URL, whose query is kept.
    pub(crate) fn url(&self, path: &str) -> Url {
        self.url_under(self.base_url.path().trim_end_matches('/'), path)
    }

    /// `path` beside the base URL's `/v1`, whether or not that was typed.
    pub(crate) fn root_url(&self, path: &str) -> Url {
        self.url_under(self.base_url.path().trim_end_matches('/').trim_end_matches("/v1"), path)
    }

    fn url_under(&self, base: &str, path: &str) -> Url {
        let mut url = self.base_url.clone();
        url.set_path(&format!("{base}{path}"));
        url
    }

    /// Without the password or query that the base URL may have.
    pub(crate) fn address(&self) -> String {
        format!(
            "{}{}",
            self.base_url.origin().ascii_serialization(),
            self.base_url.path().trim_end_matches('/')
        )
    }

    pub(crate) fn thinks(&self) -> bool {
        self.model_settings.or(catalog::model(&self.model)).thinks == Some(true)
    }

    /// Settings win over what the server told, and that over the catalog. But no setting makes a
    /// context larger than the server's.
    pub(crate) fn model_info(&self, learned: ModelSettings) -> ModelInfo {
        let known = self.model_settings.or(learned).or(catalog::model(&self.model));
        let context = match (known.context_tokens, self.api) {
            (Some(tokens), _) => tokens.min(learned.context_tokens.unwrap_or(tokens)),
            (None, Api::Anthropic) => ANTHROPIC_CONTEXT,
            (None, Api::Ollama) => LOCAL_CONTEXT,
            (None, Api::Chat) if self.is_local() => LOCAL_CONTEXT,
            (None, _) => HOSTED_CONTEXT,
        };
        let output = known.output_tokens.unwrap_or(OUTPUT).min(context.div_ceil(4));
        ModelInfo {
            context,
            output: self.model_settings.output_tokens.unwrap_or(output),
            prices: known.prices,
            images: known.images.unwrap_or(true),
        }
    }
}
