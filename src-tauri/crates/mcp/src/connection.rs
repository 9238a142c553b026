//! Opening a connection to a server, in whichever era it speaks, and winding it up.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use belay_os::launch::Environment;
use futures::future::OptionFuture;
use rmcp::transport::StreamableHttpClientTransport;

use crate::catalog::Catalog;
use crate::config::Config;
use crate::handshake::{Era, Handshake, Running};
use crate::http;
use crate::link::{Fault, Link, Listener};
use crate::log::Log;
use crate::oauth::Account;
use crate::process::Process;
use crate::sources::Entry;

const CLOSE_WAIT: Duration = Duration::from_secs(1);

pub(crate) struct Target<'a> {
    pub entry: &'a Entry,
    /// The entry's, with its variables replaced.
    pub config: Config,
    pub environment: Environment,
    pub account: &'a Account,
    pub log: &'a Arc<Log>,
}

/// What must be wound up, however an attempt ends.
#[derive(Default)]
pub(crate) struct Connection {
    process: Option<Process>,
    running: Option<Running>,
}

impl Connection {
    /// Some legacy servers die of the probe, and a slow modern one is taken for legacy at first.
    pub async fn open(&mut self, target: &Target<'_>) -> Result<(Link, Catalog), Fault> {
        let (over_http, log) = (target.config.is_http(), target.log.clone());
        let mut handshake = Handshake { era: Era::Unknown, over_http, log, silent: Arc::default() };
        let mut outcome = self.attempt(target, &handshake).await;
        let eras: &[Era] = match (handshake.silent.load(Ordering::Relaxed), &outcome) {
            (true, _) if over_http => &[Era::Legacy, Era::Modern],
            (true, Err(Fault::Other(_))) => &[Era::Modern, Era::Legacy],
            (silent, _) if silent || self.running.is_none() => &[Era::Legacy],
            _ => &[],
        };
        for &era in eras {
            if matches!(outcome, Ok(_) | Err(Fault::SignIn(_))) {
                break;
            }
            self.close().await;
            handshake.era = era;
            outcome = self.attempt(target, &handshake).await;
        }
        outcome
    }

    async fn attempt(
        &mut self,
        target: &Target<'_>,
        handshake: &Handshake,
    ) -> Result<(Link, Catalog), Fault> {
        let Target { entry, config, environment, account, log } = target;
        let listener = Listener::new();
        let running = if config.is_http() {
            let settings = http::settings(config).map_err(Fault::Other)?;
            let plain = http::client(config).await.map_err(Fault::Other)?;
            match account.client(config, &plain).await.map_err(Fault::Other)? {
                Some(client) => {
                    let transport = StreamableHttpClientTransport::with_client(client, settings);
                    handshake.with(transport, listener.clone()).await
                }
                None => {
                    let transport = StreamableHttpClientTransport::with_client(plain, settings);
                    handshake.with(transport, listener.clone()).await
                }
            }
        } else {
            let (process, transport) = Process::spawn(config, &entry.folder, environment.clone(), log)
                .map_err(|error| Fault::Other(format!("cannot start {}: {error}", config.command)))?;
            self.process = Some(process);
            handshake.with(transport, listener.clone()).await
        };
        let peer = self.running.insert(running?).peer().clone();
        let link = Link { server: entry.name.clone(), peer, listener };
        let catalog = Catalog::read(&link).await?;
        Ok((link, catalog))
    }

    /// Never returns for a server over HTTP.
    pub async fn process_exited(&mut self) {
        match &mut self.process {
            Some(process) => process.exited().await,
            None => std::future::pending().await,
        }
    }

    /// Tells how the process ended.
    pub async fn close(&mut self) -> String {
        if let Some(mut running) = self.running.take() {
            running.close_with_timeout(CLOSE_WAIT).await.ok();
        }
        OptionFuture::from(self.process.take().map(Process::end)).await.unwrap_or_default()
    }
}
