//! Reaching a server over streamable HTTP.

use std::time::Duration;

use belay_tools::blocking;
use reqwest::header::{HeaderName, HeaderValue};
use reqwest::{Client, Url, redirect};
use rmcp::transport::streamable_http_client::StreamableHttpClientTransportConfig;

use crate::config::Config;
use crate::explain;

const CONNECT_DEADLINE: Duration = Duration::from_secs(10);
const MOST_REDIRECTS: usize = 3;

pub(crate) fn web_address(text: &str) -> Result<Url, String> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| format!("{text} is not an http or https address"))
}

pub(crate) async fn client(config: &Config) -> Result<Client, String> {
    let url = web_address(&config.url)?;
    // This fails only if another part of the program has installed it already.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let origin = url.origin();
    // Elsewhere, a redirect would carry the headers to a host that the person did not choose.
    let within_origin = redirect::Policy::custom(move |attempt| {
        let may = attempt.url().origin() == origin && attempt.previous().len() <= MOST_REDIRECTS;
        if may { attempt.follow() } else { attempt.stop() }
    });
    let mut builder = Client::builder()
        .user_agent(concat!("belay/", env!("CARGO_PKG_VERSION")))
        .redirect(within_origin)
        .connect_timeout(CONNECT_DEADLINE);
    if matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")) {
        builder = builder.no_proxy();
        if url.scheme() == "http" {
            builder = builder.tls_certs_only([]);
        }
    }
    // May read the system's certificates from disk.
    blocking(|| builder.build()).await.map_err(|error| explain(&error))
}

pub(crate) fn settings(config: &Config) -> Result<StreamableHttpClientTransportConfig, String> {
    let mut settings = StreamableHttpClientTransportConfig::with_uri(config.url.as_str());
    for (name, value) in &config.headers {
        let header = HeaderName::try_from(name).ok().zip(HeaderValue::try_from(&value.0).ok());
        settings.custom_headers.extend([header.ok_or_else(|| format!("the header {name} is not valid"))?]);
    }
    Ok(settings)
}
