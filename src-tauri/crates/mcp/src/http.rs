//! Reaching a server over streamable HTTP.

use std::time::Duration;

use belay_providers::http;
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Client, Url, redirect};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;

use crate::config::Config;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 3;

pub(crate) fn web_address(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| format!("{text} is not an http or https address"))
}

pub(crate) async fn client(config: &Config) -> Result<Client, String> {
    let url = web_address(&config.url)?;
    let origin = url.origin();
    // Elsewhere, a redirect would carry the headers to a host that the person did not choose.
    let within_origin = redirect::Policy::custom(move |attempt| {
        let may = attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS;
        if may { attempt.follow() } else { attempt.stop() }
    });
    let builder = http::builder().redirect(within_origin).connect_timeout(CONNECT_DEADLINE);
    let is_local = http::is_loopback(&url);
    http::build(if is_local { builder.no_proxy() } else { builder }, url.scheme() == "https" || !is_local)
        .await
}

pub(crate) fn settings(config: &Config) -> Result<StreamableHttpClientTransportConfig, String> {
    let mut settings = StreamableHttpClientTransportConfig::with_uri(config.url.as_str());
    for (name, value) in &config.headers {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(&value.0).ok());
        settings.custom_headers.extend([header.ok_or_else(|| format!("the header {name} is not valid"))?]);
    }
    Ok(settings)
}
