//! HTTP: connecting, signing, and cutting a response into events.

use std::error::Error;
use std::io;
use std::time::Duration;

use belay_protocol::Api;
use futures::stream::BoxStream;
use futures::{StreamExt, TryStreamExt, future};
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, LOCATION};
use reqwest::{Method, Proxy, Response, StatusCode, Url};
use serde_json::Value;
use sse_stream::SseByteStream;
use tokio::sync::OnceCell;
use tokio_util::bytes::Bytes;
use tokio_util::codec::{FramedRead, LinesCodec};
use tokio_util::io::StreamReader;

use crate::credentials::Credentials;
use crate::failure::{Complaint, Failure};
use crate::http::{self, root_cause};
use crate::{Config, ErrorKind, ProviderError};

/// Still served, and the one that every gateway and local server knows.
const ANTHROPIC_VERSION: &str = "2023-06-01";
const CONNECT_DEADLINE: Duration = Duration::from_secs(15);
/// Several times the stream of the longest reply that any model gives.
const STREAM_BYTES: usize = 128 << 20;
const PAGE_BYTES: usize = 16 << 20;
const COMPLAINT_BYTES: usize = 64 << 10;

/// The data of each server-sent event, or each line of JSON.
pub type Events = BoxStream<'static, Result<String, Failure>>;

pub struct Transport {
    pub config: Config,
    pub credentials: Credentials,
    headers: HeaderMap,
    proxy: Option<Proxy>,
    http: OnceCell<reqwest::Client>,
}

impl Transport {
    pub fn new(config: Config) -> Result<Self, ProviderError> {
        let mut headers = HeaderMap::new();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
        if config.api == Api::Anthropic {
            headers.insert("anthropic-version", HeaderValue::from_static(ANTHROPIC_VERSION));
        }
        for (name, value) in &config.headers {
            let header = HeaderName::try_from(name.trim()).ok().zip(secret_header(value.trim()));
            let invalid =
                || ProviderError::setup(format!("The header {name:?} has a character that HTTP forbids."));
            let (name, value) = header.ok_or_else(invalid)?;
            headers.insert(name, value);
        }
        let proxy = config.proxy.as_deref().map(Proxy::all).transpose();
        let proxy =
            proxy.map_err(|_| ProviderError::setup("`proxy` must be a URL such as http://host:3128."))?;
        Ok(Self { credentials: Credentials::new(&config), config, headers, proxy, http: OnceCell::new() })
    }

    async fn http(&self) -> Result<&reqwest::Client, ProviderError> {
        let cannot = |cause: String| {
            ProviderError::setup(format!(
                "HTTPS cannot be set up: {cause}. Install the system's certificates."
            ))
        };
        let build = async || {
            let builder =
                http::builder().connect_timeout(CONNECT_DEADLINE).read_timeout(self.config.idle_limit);
            let builder = match &self.proxy {
                Some(proxy) => builder.proxy(proxy.clone()),
                None if self.config.is_local() => builder.no_proxy(),
                None => builder,
            };
            http::build(builder, self.uses_tls()).await.map_err(cannot)
        };
        self.http.get_or_try_init(build).await
    }

    fn uses_tls(&self) -> bool {
        let variables =
            ["HTTP_PROXY", "http_proxy", "ALL_PROXY", "all_proxy"].map(|name| std::env::var(name).ok());
        let system_proxies = variables.iter().flatten().filter(|_| !self.config.is_local());
        self.config.base_url.scheme() == "https"
            || self.config.proxy.iter().chain(system_proxies).any(|proxy| proxy.starts_with("https:"))
    }

    /// A POST if there is a body. A refused key is renewed once.
    async fn send(&self, url: Url, body: Option<Bytes>) -> Result<Response, Failure> {
        let key = self.credentials.key(&self.config).await?;
        let mut response = self.send_with(&key, url.clone(), body.clone()).await?;
        if response.status() == StatusCode::UNAUTHORIZED && self.credentials.renew(&self.config, &key).await?
        {
            response = self.send_with(&self.credentials.key(&self.config).await?, url, body).await?;
        }
        if response.status().is_redirection() {
            let target = header(&response, LOCATION).split('?').next().unwrap_or_default();
            let address = self.config.address();
            let message =
                format!("{address} redirects to {target}. If you trust that address, make it the base URL.");
            return Err(ProviderError::setup(message).into());
        }
        if response.status().is_success() { Ok(response) } else { Err(complaint(response).await) }
    }

    async fn send_with(
        &self,
        key: &Option<String>,
        url: Url,
        body: Option<Bytes>,
    ) -> Result<Response, Failure> {
        let mut headers = self.headers.clone();
        if let Some(key) = key {
            let (name, value) = if self.config.api == Api::Anthropic && !self.config.key.is_token() {
                (HeaderName::from_static("x-api-key"), key.clone())
            } else {
                (AUTHORIZATION, format!("Bearer {key}"))
            };
            let value = secret_header(&value).filter(|_| key.is_ascii()).ok_or_else(|| {
                let message =
                    format!("The key has a line break or a stray character. {}", self.config.key.cure());
                ProviderError::new(ErrorKind::Auth, message)
            })?;
            headers.entry(name).or_insert(value);
        }
        let http = self.http().await?;
        let request = match body {
            Some(body) => http.request(Method::POST, url).body(body),
            None => http.request(Method::GET, url),
        };
        request.headers(headers).send().await.map_err(|error| self.unsent(&error))
    }

    fn unsent(&self, error: &reqwest::Error) -> Failure {
        if !error.is_connect() {
            return Failure::Broken(broke_off(error, self.config.idle_limit));
        }
        let (label, address, cause) = (&self.config.label, self.config.address(), root_cause(error));
        if is_tls(error) {
            Failure::Final(ProviderError::setup(format!(
                "No secure connection to {address}: {cause}. Check that the server speaks HTTPS, \
                 and add your company's certificate, if it has one, to the system's certificates."
            )))
        } else if self.config.is_local() && self.proxy.is_none() {
            let state = if error.is_timeout() { "does not answer" } else { "is not running" };
            let message =
                format!("{label} {state} at {address}: {cause}. Start it, or correct the base URL.");
            Failure::Final(ProviderError::new(ErrorKind::Offline, message))
        } else {
            Failure::Unreachable(cause)
        }
    }

    /// A page of metadata.
    pub async fn json(&self, url: Url, body: Option<Value>) -> Result<Value, Failure> {
        let response = self.send(url, body.map(|body| body.to_string().into())).await?;
        serde_json::from_slice(&read_up_to(response, PAGE_BYTES).await).map_err(|_| self.no_api().into())
    }

    pub async fn events(&self, url: Url, body: Bytes) -> Result<Events, Failure> {
        let response = self.send(url, Some(body)).await?;
        let lines = self.config.api == Api::Ollama;
        let content_type = header(&response, CONTENT_TYPE);
        if content_type.starts_with("text/html") {
            return Err(self.no_api().into());
        }
        // Some servers report an error with status 200 and no stream.
        if content_type.starts_with("application/json") && !lines {
            let body = serde_json::from_slice::<Value>(&read_up_to(response, COMPLAINT_BYTES).await);
            let error = body.ok().filter(|body| !body["error"].is_null() || body["object"] == "error");
            return Err(match error.map(|body| Complaint::from_json(&body)) {
                Some(complaint) => Failure::Complaint(complaint.final_unless_coded()),
                None => self.no_api().into(),
            });
        }
        let idle_limit = self.config.idle_limit;
        let mut total = 0;
        let bytes = response.bytes_stream().map(move |chunk| {
            let chunk = chunk.map_err(|error| io::Error::other(broke_off(&error, idle_limit)))?;
            total += chunk.len();
            if total > STREAM_BYTES {
                return Err(io::Error::other(format!("it ran past {} MB", STREAM_BYTES >> 20)));
            }
            Ok(chunk)
        });
        let events = if lines {
            let lines = FramedRead::new(StreamReader::new(bytes), LinesCodec::new());
            lines.map_err(|error| Failure::Broken(error.to_string())).boxed()
        } else {
            let data = SseByteStream::new(bytes).map_ok(|event| event.data.unwrap_or_default());
            data.map_err(|error| Failure::Broken(root_cause(&error))).boxed()
        };
        Ok(events.try_filter(|data| future::ready(!data.trim().is_empty())).boxed())
    }

    fn no_api(&self) -> ProviderError {
        ProviderError::setup(format!(
            "{} does not answer as a model server does. Check the base URL and the API kind, \
             and that no sign-in page is in the way.",
            self.config.address()
        ))
    }

    pub fn explain(&self, failure: &Failure) -> ProviderError {
        failure.explain(&self.config, |text| self.credentials.hide(text))
    }
}

/// Reads what follows the final event, so that the connection can be used again.
pub fn drain(mut events: Events) {
    tokio::spawn(tokio::time::timeout(Duration::from_secs(2), async move {
        while let Some(Ok(_)) = events.next().await {}
    }));
}

fn secret_header(value: &str) -> Option<HeaderValue> {
    let mut value = HeaderValue::from_str(value).ok()?;
    value.set_sensitive(true);
    Some(value)
}

fn header(response: &Response, name: HeaderName) -> &str {
    response.headers().get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

async fn read_up_to(mut response: Response, limit: usize) -> Vec<u8> {
    let mut body = Vec::new();
    while body.len() < limit
        && let Ok(Some(chunk)) = response.chunk().await
    {
        body.extend_from_slice(&chunk);
    }
    body
}

async fn complaint(response: Response) -> Failure {
    let (status, headers) = (response.status().as_u16(), response.headers().clone());
    let body = read_up_to(response, COMPLAINT_BYTES).await;
    Failure::Complaint(Complaint::from_response(status, &headers, &belay_text::decode(&body)))
}

fn broke_off(error: &reqwest::Error, idle_limit: Duration) -> String {
    if error.is_timeout() {
        format!("nothing came for {} seconds (`idleSeconds`)", idle_limit.as_secs())
    } else {
        format!("the connection was lost ({})", root_cause(error))
    }
}

/// The outer errors only repeat the URL, which may hold a key.
fn is_tls(error: &(dyn Error + 'static)) -> bool {
    // An I/O error leaves the error that it wraps out of its chain of sources.
    let wrapped = error.downcast_ref::<io::Error>().and_then(io::Error::get_ref);
    error.is::<rustls::Error>()
        || wrapped.is_some_and(|inner| is_tls(inner))
        || error.source().is_some_and(is_tls)
}
