//! A model's limits and prices.

use serde::{Deserialize, Serialize};

use crate::Usage;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ModelInfo {
    /// Tokens of prompt and reply together.
    pub context: u64,
    /// The longest reply, in tokens.
    pub output: u64,
    pub prices: Option<Prices>,
    pub images: bool,
}

/// What one source knows of a model: the person's settings, the server or the catalog.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ModelSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output_tokens: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prices: Option<Prices>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub images: Option<bool>,
    /// Whether to ask for adaptive thinking (Anthropic) or reasoning summaries (Responses).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub thinks: Option<bool>,
}

impl ModelSettings {
    pub(crate) fn or(self, other: Self) -> Self {
        Self {
            context_tokens: self.context_tokens.or(other.context_tokens),
            output_tokens: self.output_tokens.or(other.output_tokens),
            prices: self.prices.or(other.prices),
            images: self.images.or(other.images),
            thinks: self.thinks.or(other.thinks),
        }
    }
}

/// US dollars for a million tokens. A cache price that is absent is the input price.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Prices {
    pub input: f64,
    pub output: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_read: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cache_write: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub long: Option<LongPrices>,
}

/// The surcharge on a request whose prompt has more than `above` tokens.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LongPrices {
    pub above: u64,
    pub input_factor: f64,
    pub output_factor: f64,
}

impl Prices {
    /// The cost of one request.
    pub fn dollars(&self, usage: Usage) -> f64 {
        let fresh = usage.input.saturating_sub(usage.cached).saturating_sub(usage.cache_written);
        let input = fresh as f64 * self.input
            + usage.cached as f64 * self.cache_read.unwrap_or(self.input)
            + usage.cache_written as f64 * self.cache_write.unwrap_or(self.input);
        let long = self.long.filter(|long| usage.input > long.above);
        let (input_factor, output_factor) =
            long.map_or((1.0, 1.0), |long| (long.input_factor, long.output_factor));
        (input * input_factor + usage.output as f64 * self.output * output_factor) / 1e6
    }
}
