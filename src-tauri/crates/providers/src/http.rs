//! How every HTTP client of Belay's is built.

use std::error::Error;
use std::net::IpAddr;

use reqwest::{Client, ClientBuilder, Url, redirect};

pub fn builder() -> ClientBuilder {
    // This fails only if another part of the program has installed it already.
    #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far quicker to build")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder()
        .user_agent(concat!("belay/", env!("CARGO_PKG_VERSION")))
        // A redirect would carry the request to a host that the person did not choose.
        .redirect(redirect::Policy::none())
}

/// Only with `uses_tls` are the system's certificates read from disk. The error is the cause.
pub async fn build(builder: ClientBuilder, uses_tls: bool) -> Result<Client, String> {
    let built = if uses_tls {
        tokio::task::spawn_blocking(|| builder.build()).await.map_err(|error| root_cause(&error))?
    } else {
        builder.tls_certs_only([]).build()
    };
    built.map_err(|error| root_cause(&error))
}

pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

pub fn is_loopback(url: &Url) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}
