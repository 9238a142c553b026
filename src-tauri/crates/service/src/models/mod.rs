//! From the options, the settings and the environment to a model's client.

mod keys;
mod setup;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use belay_os::environment::UserEnvironment;
use belay_os::launch::Environment;
use belay_protocol::{Error, ErrorCode, KeyStatus, ModelChoice};
use belay_providers::{Client, Config, ModelInfo, Overrides, Providers};
use futures::FutureExt;
use parking_lot::Mutex;

use crate::projects::OpenProject;
use crate::settings::UserSettings;
use crate::{FrontEnd, Options, Result, Service};

/// How long the first screen waits for the person's shell to tell of a key.
const SHELL_PATIENCE: Duration = Duration::from_millis(800);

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
