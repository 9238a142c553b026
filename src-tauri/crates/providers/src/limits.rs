//! What servers tell about their models.

use std::time::Duration;

use belay_protocol::Api;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::catalog::Server;
use crate::config::LOCAL_CONTEXT;
use crate::failure::Failure;
use crate::transport::Transport;
use crate::wire::list;
use crate::{ModelSettings, Prices};

const LIMITS_DEADLINE: Duration = Duration::from_secs(3);
const LIST_DEADLINE: Duration = Duration::from_secs(20);

pub async fn list_models(transport: &Transport) -> Result<Vec<String>, Failure> {
    let config = &transport.config;
    let (url, entries, id) = match config.api {
        Api::Anthropic => {
            let mut url = config.root_url("/v1/models");
            // The most that one page holds, and far more than there are.
            url.query_pairs_mut().append_pair("limit", "1000");
            (url, "data", "id")
        }
        Api::Responses | Api::Chat => (config.url("/models"), "data", "id"),
        Api::Ollama => (config.root_url("/api/tags"), "models", "name"),
    };
    // A token command may take its time, and must not be cut short.
    transport.credentials.key(config).await?;
    let page = timeout(LIST_DEADLINE, transport.json(url, None)).await;
    let page = page.map_err(|_| Failure::Unreachable("it did not list its models in time".into()))??;
    let ids = list(page.get(entries).unwrap_or(&page)).iter().filter_map(|entry| entry[id].as_str());
    // Gemini lists `models/NAME` and takes `NAME`.
    let prefix = if config.server == Server::Gemini { "models/" } else { "" };
    Ok(ids.map(|id| id.strip_prefix(prefix).unwrap_or(id).to_owned()).collect())
}

pub async fn learn(transport: &Transport) -> Option<ModelSettings> {
    let config = &transport.config;
    let asking = async {
        match (config.api, config.server) {
            (Api::Ollama, _) => from_ollama(transport).await,
            (_, Server::Llamacpp) => from_llamacpp(transport).await,
            (_, Server::Lmstudio) => from_lmstudio(transport).await,
            _ => from_list(transport).await,
        }
    };
    let tells = match config.server {
        Server::Llamacpp | Server::Lmstudio | Server::Openrouter => true,
        Server::Plain => matches!(config.api, Api::Chat | Api::Ollama),
        Server::Deepseek | Server::Gemini | Server::Kimi | Server::Qwen => false,
    };
    if !tells {
        return None;
    }
    transport.credentials.key(config).await.ok()?;
    timeout(LIMITS_DEADLINE, asking).await.ok()?
}

fn tokens(value: &Value) -> Option<u64> {
    value.as_u64().filter(|tokens| *tokens > 0)
}

fn holds(values: &Value, wanted: &str) -> Option<bool> {
    Some(values.as_array()?.iter().any(|value| value == wanted))
}

/// Ollama's context is ours to choose. A model's full context can take more memory than the machine
/// has, so without a setting it is a modest one, or the larger one that is loaded already.
async fn from_ollama(transport: &Transport) -> Option<ModelSettings> {
    let config = &transport.config;
    let (shown, running) = tokio::join!(
        transport.json(config.root_url("/api/show"), Some(json!({"model": config.model}))),
        transport.json(config.root_url("/api/ps"), None),
    );
    let (shown, running) = (shown.ok()?, running.unwrap_or_default());
    let facts = &shown["model_info"];
    let architecture = facts["general.architecture"].as_str().unwrap_or_default();
    let trained = tokens(&facts[format!("{architecture}.context_length")]).unwrap_or(u64::MAX);
    let latest = format!("{}:latest", config.model);
    let loaded = list(&running["models"])
        .iter()
        .find(|model| model["name"] == config.model || model["name"] == latest);
    let usual = loaded.and_then(|model| tokens(&model["context_length"])).unwrap_or(0).max(LOCAL_CONTEXT);
    Some(ModelSettings {
        context_tokens: Some(config.model_settings.context_tokens.unwrap_or(usual).min(trained)),
        images: holds(&shown["capabilities"], "vision"),
        ..ModelSettings::default()
    })
}

async fn from_llamacpp(transport: &Transport) -> Option<ModelSettings> {
    let properties = transport.json(transport.config.root_url("/props"), None).await.ok()?;
    Some(ModelSettings {
        context_tokens: tokens(&properties["default_generation_settings"]["n_ctx"]),
        images: properties["modalities"]["vision"].as_bool(),
        ..ModelSettings::default()
    })
}

async fn from_lmstudio(transport: &Transport) -> Option<ModelSettings> {
    let wanted = &transport.config.model;
    let page = transport.json(transport.config.root_url("/api/v1/models"), None).await.ok()?;
    list(&page["models"]).iter().find_map(|model| {
        let instances = list(&model["loaded_instances"]);
        let named = instances.iter().find(|instance| instance["id"] == *wanted);
        (named.is_some() || model["key"] == *wanted).then(|| ModelSettings {
            context_tokens: named
                .or(instances.first())
                .and_then(|loaded| tokens(&loaded["config"]["context_length"])),
            images: model["capabilities"]["vision"].as_bool(),
            ..ModelSettings::default()
        })
    })
}

/// vLLM, llama.cpp and OpenRouter each add fields of their own to the usual list.
async fn from_list(transport: &Transport) -> Option<ModelSettings> {
    let page = transport.json(transport.config.url("/models"), None).await.ok()?;
    let model = match list(&page["data"]) {
        // llama.cpp serves its one model under any name.
        [only] if only["owned_by"] == "llamacpp" => only,
        models => models.iter().find(|model| model["id"] == transport.config.model)?,
    };
    let price = |name: &str| {
        let per_token: f64 = model["pricing"][name].as_str()?.parse().ok()?;
        // A router whose price varies says -1.
        Some(per_token * 1e6).filter(|price| *price >= 0.0)
    };
    Some(ModelSettings {
        context_tokens: [&model["max_model_len"], &model["meta"]["n_ctx"], &model["context_length"]]
            .into_iter()
            .find_map(tokens),
        output_tokens: tokens(&model["top_provider"]["max_completion_tokens"]),
        prices: price("prompt").zip(price("completion")).map(|(input, output)| Prices {
            input,
            output,
            cache_read: price("input_cache_read"),
            cache_write: price("input_cache_write"),
            long: None,
        }),
        images: holds(&model["architecture"]["input_modalities"], "image"),
        thinks: None,
    })
}
