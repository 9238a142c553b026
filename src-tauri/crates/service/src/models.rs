//! Choosing a model, and setting a provider up.

use std::collections::{BTreeMap, HashMap};
use std::ffi::OsStr;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use belay_os::environment::UserEnvironment;
use belay_os::launch::Environment;
use belay_protocol::{Error, ErrorCode, KeyStatus, ModelChoice, ProviderForm, ProviderSetup, SetupReport};
use belay_providers::{Client, Config, ModelInfo, Overrides, ProviderSettings, Providers, keychain};
use belay_tools::blocking;
use futures::FutureExt;
use parking_lot::Mutex;
use serde_json::json;

use crate::projects::OpenProject;
use crate::settings::UserSettings;
use crate::{FrontEnd, Options, Result, Service, invalid};

/// How long the first screen waits for the person's shell to tell of a key.
const SHELL_PATIENCE: Duration = Duration::from_millis(800);
/// A shorter key, such as a local server's `EMPTY`, is an ordinary word and no secret.
const SHORTEST_SECRET: usize = 12;

pub(crate) struct Models {
    /// From the command line, until the person sets up another.
    named: Mutex<Named>,
    /// Kept for their connections, their tokens and the limits that they have learned.
    clients: Mutex<Vec<Arc<Client>>>,
    /// Keys that no keychain would take. They last until the app quits.
    unsaved_keys: Mutex<HashMap<String, String>>,
    /// The person's environment outside any project.
    at_home: OnceLock<UserEnvironment>,
}

#[derive(Clone, Default)]
struct Named {
    provider: Option<String>,
    base_url: Option<String>,
    model: Option<String>,
}

impl Models {
    pub fn new(options: &Options) -> Self {
        let Options { provider, base_url, model, .. } = options.clone();
        let (clients, unsaved_keys, at_home) = Default::default();
        Self { named: Mutex::new(Named { provider, base_url, model }), clients, unsaved_keys, at_home }
    }
}

impl Service {
    pub(crate) async fn client(&self, open: &OpenProject) -> Result<Arc<Client>> {
        self.client_for(open, None).await
    }

    /// `model` is another of the same provider's, in place of the chosen one.
    pub(crate) async fn client_for(&self, open: &OpenProject, model: Option<&str>) -> Result<Arc<Client>> {
        let mut config = match &open.tour {
            Some(tour) => tour_config(&tour.model.base_url())?,
            None => self.config(&open.environment(), model).await?,
        };
        config.retries.wait_while_offline = self.front_end == FrontEnd::Window;
        let known = self.models.clients.lock().iter().find(|client| *client.config() == config).cloned();
        if let Some(client) = known {
            return Ok(client);
        }
        let client = Arc::new(Client::new(config)?);
        client.learn_limits().await;
        self.models.clients.lock().push(client.clone());
        Ok(client)
    }

    /// For budgets. A fault in the set-up is reported by the turn.
    pub(crate) async fn model_if_any(&self, open: &OpenProject) -> Option<ModelInfo> {
        Some(self.client(open).await.ok()?.model())
    }

    pub(crate) async fn chosen_model(&self) -> Option<ModelChoice> {
        let settings = self.user_settings().ok()?;
        if let Ok((config, _)) = self.resolve(&settings, &self.environment, None) {
            return Some(config.choice());
        }
        let environment = tokio::time::timeout(SHELL_PATIENCE, self.at_home().get()).await.ok()?;
        Some(self.resolve(&settings, &environment, None).ok()?.0.choice())
    }

    /// Every variable that may hold a provider's key. No command gets them.
    pub(crate) fn key_variables(&self) -> Vec<String> {
        let settings = self.user_settings().unwrap_or_default();
        Providers { settings: &settings.providers, environment: &self.environment }
            .key_variables()
            .into_iter()
            .collect()
    }

    pub(crate) fn without_key_variables(&self, environment: &Environment) -> Environment {
        let (mut environment, keys) = (environment.clone(), self.key_variables());
        environment.retain(|name, _| keys.iter().all(|key| name != key.as_str()));
        environment
    }

    pub(crate) fn keys_in(&self, environment: &Environment) -> Vec<String> {
        let value = |name: String| Some(environment.get(OsStr::new(&name))?.to_str()?.trim().to_owned());
        self.key_variables()
            .into_iter()
            .filter_map(value)
            .filter(|key| key.len() >= SHORTEST_SECRET)
            .collect()
    }

    /// For what the person types or pastes. Other secrets there are the person's to share.
    pub(crate) fn without_keys(&self, text: &str) -> String {
        let mut keys = self.keys_in(&self.environment);
        keys.extend(self.models.clients.lock().iter().flat_map(|client| client.secrets()));
        belay_output::Secrets::new(keys).mask(text).into_owned()
    }

    pub(crate) async fn list_providers(&self) -> Result<Vec<ProviderForm>> {
        let (settings, environment) = (self.user_settings()?, self.at_home().get().await);
        let unsaved = self.models.unsaved_keys.lock().clone();
        Ok(blocking(move || {
            // Only for providers that were set up: each look may make the keychain ask the person.
            let is_kept = |name: &str| {
                unsaved.contains_key(name)
                    || settings.providers.contains_key(name) && matches!(keychain::read(name), Ok(Some(_)))
            };
            Providers { settings: &settings.providers, environment: &environment }.forms(is_kept)
        })
        .await)
    }

    pub(crate) async fn list_models(&self, setup: &ProviderSetup) -> Result<Vec<String>> {
        Ok(self.trial_client(setup).await?.0.list_models().await?)
    }

    pub(crate) async fn set_up_provider(&self, setup: &ProviderSetup) -> Result<SetupReport> {
        let (client, entry) = self.trial_client(setup).await?;
        client.test_tool_call().await?;
        let model = client.config().choice();

        let mut warning = None;
        if let Some(key) = setup.key.clone().filter(|key| !key.trim().is_empty()) {
            let (name, kept) = (model.provider.clone(), key.clone());
            if let Err(error) = blocking(move || keychain::save(&name, &kept)).await {
                warning = Some(format!("{error} The key will be used until Belay quits."));
            }
            self.models.unsaved_keys.lock().insert(model.provider.clone(), key);
        }
        self.save_setting(&["providers", &model.provider], json!(entry))?;
        *self.models.named.lock() = Named::default();
        self.choose_model(&model)?;
        Ok(SetupReport { model, warning })
    }

    pub(crate) fn choose_model(&self, choice: &ModelChoice) -> Result<()> {
        self.save_setting(&["provider"], json!(choice.provider))?;
        self.save_setting(&["model"], json!(choice.model))?;
        let mut named = self.models.named.lock();
        // An address from the command line goes on holding for the provider that it was given with.
        let base_url = named.base_url.take().filter(|_| named.provider.as_ref() == Some(&choice.provider));
        *named =
            Named { provider: base_url.as_ref().map(|_| choice.provider.clone()), base_url, model: None };
        Ok(())
    }

    fn save_setting(&self, keys: &[&str], value: serde_json::Value) -> Result<()> {
        belay_settings::set(&self.folders.user_settings(), keys, &value).map_err(invalid)
    }

    async fn trial_client(&self, setup: &ProviderSetup) -> Result<(Client, ProviderSettings)> {
        let (settings, environment) = (self.user_settings()?, self.at_home().get().await);
        let providers = Providers { settings: &settings.providers, environment: &environment };
        let mut config = providers.resolve_setup(setup)?;
        if setup.key.as_deref().is_none_or(|key| key.trim().is_empty()) {
            config = self.with_unsaved_key(config);
        }
        Ok((Client::new(config)?, providers.settings_from(setup)))
    }

    /// Waits for the person's shell only if a key may be needed that the app's own environment lacks.
    async fn config(&self, user: &UserEnvironment, model: Option<&str>) -> Result<Config> {
        let settings = self.user_settings()?;
        let environment = match self.resolve(&settings, &self.environment, model) {
            Ok((config, Some(KeyStatus::Variable { .. }))) => return Ok(config),
            Ok((config, Some(KeyStatus::NotNeeded))) if config.is_local_and_keyless() => {
                let Some(environment) = user.get().now_or_never() else { return Ok(config) };
                environment
            }
            _ => user.get().await,
        };
        Ok(self.resolve(&settings, &environment, model)?.0)
    }

    /// Also says where the key comes from, short of the keychain.
    fn resolve(
        &self,
        settings: &UserSettings,
        environment: &Environment,
        model: Option<&str>,
    ) -> Result<(Config, Option<KeyStatus>)> {
        let (providers, named) =
            (Providers { settings: &settings.providers, environment }, self.models.named.lock().clone());
        let name = named.provider.or(settings.provider.clone()).or_else(|| providers.default_provider());
        let name = name.ok_or_else(|| {
            let cure = "Set one up in the window, set a key such as ANTHROPIC_API_KEY, or pass --provider and --model.";
            Error::new(ErrorCode::Setup, format!("No model is set up. {cure}"))
        })?;
        let saved_model =
            settings.model.clone().filter(|_| settings.provider.as_ref().is_none_or(|saved| *saved == name));
        let model = model.map(String::from).or(named.model).or(saved_model);
        let config = providers
            .resolve(&name, Overrides { base_url: named.base_url.as_deref(), model: model.as_deref() })?;
        let form = providers.forms(|_| false).into_iter().find(|form| form.name == config.choice().provider);
        Ok((self.with_unsaved_key(config), form.map(|form| form.key)))
    }

    fn with_unsaved_key(&self, config: Config) -> Config {
        match self.models.unsaved_keys.lock().get(&config.choice().provider) {
            Some(key) => config.with_key(key),
            None => config,
        }
    }

    fn user_settings(&self) -> Result<UserSettings> {
        UserSettings::read(&self.folders.user_settings())
            .map_err(|problem| Error::new(ErrorCode::Setup, problem))
    }

    pub(crate) fn at_home(&self) -> &UserEnvironment {
        self.models
            .at_home
            .get_or_init(|| UserEnvironment::start(self.environment.clone(), &self.folders.data, false))
    }
}

/// None of the person's settings or keys go to the scripted model.
fn tour_config(base_url: &str) -> Result<Config> {
    let providers = Providers { settings: &BTreeMap::new(), environment: &Environment::new() };
    let overrides = Overrides { base_url: Some(base_url), model: Some("scripted") };
    Ok(providers.resolve("anthropic", overrides)?.with_key("none"))
}
