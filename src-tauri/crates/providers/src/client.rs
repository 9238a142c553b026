//! One model at one provider: sends a prompt, reads the stream, and tries again where that helps.

use std::collections::HashMap;
use std::time::Duration;

use belay_protocol::message::{Assistant, Origin};
use futures::TryStreamExt;
use parking_lot::Mutex;
use tokio_util::bytes::Bytes;

use crate::concessions::Concessions;
use crate::draft::{Draft, Finished, OnEvent};
use crate::failure::Failure;
use crate::history::History;
use crate::text_tools::TagReader;
use crate::transport::{self, Transport};
use crate::wire::{self, Request};
use crate::{
    Config, ErrorKind, ModelInfo, ModelSettings, Prompt, ProviderError, Reply, Retries, Stop, StreamEvent,
    Usage, deferral, limits,
};

/// A server that asks for a longer wait gets no retry; the person is told instead.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

/// Conversations can share one client, and with it a connection and a token.
pub struct Client {
    transport: Transport,
    learned: Mutex<ModelSettings>,
    /// By cache key, for the few conversations that needed any.
    concessions: Mutex<HashMap<String, Concessions>>,
}

impl Client {
    /// Does no I/O: keys, certificates and the connection wait for the first request.
    pub fn new(config: Config) -> Result<Self, ProviderError> {
        Ok(Self {
            transport: Transport::new(config)?,
            learned: Mutex::default(),
            concessions: Mutex::default(),
        })
    }

    pub fn config(&self) -> &Config {
        &self.transport.config
    }

    /// Can change after [`Self::learn_limits`] and after an overflow that names the real context.
    pub fn model(&self) -> ModelInfo {
        self.config().model_info(*self.learned.lock())
    }

    /// Asks a server that can tell for the model's real limits, for three seconds at most. It sends
    /// nothing to Anthropic or OpenAI. A failure leaves what was known.
    pub async fn learn_limits(&self) -> ModelInfo {
        if let Some(told) = limits::learn(&self.transport).await {
            *self.learned.lock() = told;
        }
        self.model()
    }

    pub async fn list_models(&self) -> Result<Vec<String>, ProviderError> {
        limits::list_models(&self.transport).await.map_err(|failure| self.transport.explain(&failure))
    }

    /// Every key, token and secret header that this client has held so far, for masking.
    pub fn secrets(&self) -> Vec<String> {
        self.transport.credentials.secrets()
    }

    /// The exact body that [`Self::stream`] sends for this prompt.
    pub fn request_body(&self, prompt: Prompt) -> Result<String, ProviderError> {
        self.encode(prompt, self.concessions_for(prompt))
    }

    /// Dropping the future cancels the request.
    pub async fn stream(
        &self,
        prompt: Prompt<'_>,
        on_event: &mut (dyn FnMut(StreamEvent) + Send),
    ) -> Result<Reply, ProviderError> {
        self.stream_with(self.config().retries, prompt, on_event).await
    }

    pub(crate) async fn stream_with(
        &self,
        retries: Retries,
        prompt: Prompt<'_>,
        on_event: &mut OnEvent<'_>,
    ) -> Result<Reply, ProviderError> {
        let before = self.concessions_for(prompt);
        let mut concessions = before;
        let (mut attempt, mut spent) = (0, 0);
        loop {
            let failure = match self.attempt(self.encode(prompt, concessions)?.into(), prompt, on_event).await
            {
                Ok(finished) => {
                    // Only a concession that helped is kept.
                    if concessions != before {
                        self.concessions.lock().insert(prompt.cache_key.to_owned(), concessions);
                    }
                    return Ok(self.reply(prompt, finished));
                }
                Err(failure) => failure,
            };
            let error = self.transport.explain(&failure);
            attempt += 1;
            if let Failure::Complaint(complaint) = &failure {
                if let Some(context) = complaint.context() {
                    self.learned.lock().context_tokens = Some(context);
                }
                let defers = !deferral::native(prompt, self.config(), concessions).is_empty();
                if let Some(change) = concessions.make(complaint, prompt.messages, defers) {
                    let reason = format!("{} {change}", self.config().label);
                    on_event(StreamEvent::Retrying { reason, attempt, delay: Duration::ZERO });
                    continue;
                }
            }
            let waits = retries.wait_while_offline && error.kind == ErrorKind::Offline;
            let Some(asked) = failure.retry_after().or(waits.then_some(Duration::ZERO)) else {
                return Err(error);
            };
            if asked > LONGEST_WAIT {
                let message =
                    format!("{error} It asks for a wait of {} minutes.", asked.as_secs().div_ceil(60));
                return Err(ProviderError { message, ..error });
            }
            spent += u32::from(!waits);
            if spent > retries.most {
                return Err(error);
            }
            let delay = if asked.is_zero() { backoff(retries, attempt) } else { asked };
            on_event(StreamEvent::Retrying { reason: error.message, attempt, delay });
            tokio::time::sleep(delay).await;
        }
    }

    fn concessions_for(&self, prompt: Prompt) -> Concessions {
        let mut all = self.concessions.lock();
        all.get_mut(prompt.cache_key)
            .map_or_else(Concessions::default, |made| made.fitted_to(prompt.messages))
    }

    fn encode(&self, prompt: Prompt, concessions: Concessions) -> Result<String, ProviderError> {
        let (config, model) = (self.config(), self.model());
        let history = History::new(prompt, config, model.images, concessions);
        wire::encode(&Request { config, model, history, cache_key: prompt.cache_key, concessions }).map_err(
            |error| {
                ProviderError::new(ErrorKind::Rejected, format!("The request cannot be written: {error}."))
            },
        )
    }

    async fn attempt(
        &self,
        body: Bytes,
        prompt: Prompt<'_>,
        on_event: &mut OnEvent<'_>,
    ) -> Result<Finished, Failure> {
        if !self.config().text_tools {
            return self.read(body, Draft::new(prompt.messages, on_event)).await;
        }
        let mut tags = TagReader::new(Draft::new(prompt.messages, on_event));
        let untagged = self.read(body, Draft::new(prompt.messages, &mut |event| tags.take(event))).await?;
        tags.finish(untagged)
    }

    async fn read(&self, body: Bytes, mut draft: Draft<'_>) -> Result<Finished, Failure> {
        let mut events = self.transport.events(wire::url(self.config()), body).await?;
        let mut decoder = wire::decoder(self.config(), self.model());
        loop {
            let Some(data) = events.try_next().await? else {
                let stop = decoder.stop_at_end(&mut draft);
                return draft.finish(stop.ok_or_else(|| Failure::broken("the stream ended early"))?);
            };
            if let Some(stop) = decoder.decode(&data, &mut draft)? {
                transport::drain(events);
                return draft.finish(stop);
            }
        }
    }

    fn reply(&self, prompt: Prompt, Finished { blocks, mut stop, mut usage }: Finished) -> Reply {
        let config = self.config();
        if usage.input == 0 {
            usage = Usage::estimate(prompt, &blocks);
        }
        // Most servers give one reason for both limits.
        if stop == Stop::MaxTokens && usage.input.saturating_add(usage.output) >= self.model().context - 1 {
            stop = Stop::ContextFull;
        }
        let origin =
            Origin { api: config.api, provider: config.provider.clone(), model: config.model.clone() };
        Reply { message: Assistant { blocks, origin }, stop, usage }
    }
}

/// Shortened by up to a quarter at random, so that clients do not all return at once.
fn backoff(retries: Retries, attempt: u32) -> Duration {
    (retries.first_delay * (1 << (attempt - 1).min(4))).mul_f64(1.0 - fastrand::f64() / 4.0)
}
