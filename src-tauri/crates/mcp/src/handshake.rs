//! Finding out which era of the protocol a server speaks, without waiting long for a silent one.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures::future::BoxFuture;
use rmcp::RoleClient;
use rmcp::model::{
    ClientJsonRpcMessage, ClientRequest, ErrorCode, ErrorData, JsonRpcMessage, ProtocolVersion, RequestId,
    ServerJsonRpcMessage,
};
use rmcp::service::{
    ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle,
};
use rmcp::transport::Transport;
use tokio::time::{Instant, timeout, timeout_at};
use tokio_util::sync::DropGuard;

use crate::explain;
use crate::link::{Fault, Listener};
use crate::log::Log;

/// A server that is only slow to start loses nothing by this: it is sent `initialize` too.
const STDIO_SILENCE: Duration = Duration::from_millis(500);
const HTTP_SILENCE: Duration = Duration::from_secs(3);

pub(crate) type Running = RunningService<RoleClient, Listener>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Era {
    Unknown,
    Legacy,
    Modern,
}

#[derive(Clone)]
pub(crate) struct Handshake {
    pub era: Era,
    pub over_http: bool,
    pub log: Arc<Log>,
    /// Set when the probe got no answer in time.
    pub silent: Arc<AtomicBool>,
}

impl Handshake {
    pub async fn with<T: Transport<RoleClient> + 'static>(
        &self,
        transport: T,
        listener: Listener,
    ) -> Result<Running, Fault> {
        let preferred_versions = vec![ProtocolVersion::LATEST];
        let mode = match self.era {
            Era::Unknown => ClientLifecycleMode::Auto { preferred_versions, legacy_version: None },
            Era::Legacy => ClientLifecycleMode::Initialize,
            Era::Modern => ClientLifecycleMode::Discover { preferred_versions },
        };
        let tap = Tap {
            inner: Box::new(transport),
            handshake: self.clone(),
            probe: None,
            given_up: None,
            _open: listener.closed.clone().drop_guard(),
        };
        serve_client_with_lifecycle(listener, tap, mode).await.map_err(fault_of)
    }
}

fn fault_of(error: ClientInitializeError) -> Fault {
    if error.auth_challenge().is_some() || error.is_authorization_required() {
        return Fault::SignIn(error.auth_challenge().map(String::from));
    }
    match error {
        ClientInitializeError::LegacyFallbackFailed { fallback, .. } => fault_of(*fallback),
        ClientInitializeError::ConnectionClosed(_) => Fault::Closed,
        ClientInitializeError::TransportError { error, .. } => Fault::Other(explain(error.error.as_ref())),
        error => Fault::Other(explain(&error)),
    }
}

#[derive(Debug)]
struct Broken(Box<dyn std::error::Error + Send + Sync>);

impl std::fmt::Display for Broken {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

impl std::error::Error for Broken {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.0.as_ref())
    }
}

/// Any transport, so that the library's client is compiled once.
trait AnyTransport: Send {
    fn put(&mut self, message: ClientJsonRpcMessage) -> BoxFuture<'static, Result<(), Broken>>;
    fn get(&mut self) -> BoxFuture<'_, Option<ServerJsonRpcMessage>>;
    fn shut(&mut self) -> BoxFuture<'_, Result<(), Broken>>;
}

impl<T: Transport<RoleClient> + 'static> AnyTransport for T {
    fn put(&mut self, message: ClientJsonRpcMessage) -> BoxFuture<'static, Result<(), Broken>> {
        let sending = self.send(message);
        Box::pin(async { sending.await.map_err(|error| Broken(error.into())) })
    }

    fn get(&mut self) -> BoxFuture<'_, Option<ServerJsonRpcMessage>> {
        Box::pin(self.receive())
    }

    fn shut(&mut self) -> BoxFuture<'_, Result<(), Broken>> {
        Box::pin(async { self.close().await.map_err(|error| Broken(error.into())) })
    }
}

/// Logs every message. It refuses the probe in place of a server that stays silent, since the
/// library would wait ten seconds.
struct Tap {
    inner: Box<dyn AnyTransport>,
    handshake: Handshake,
    probe: Option<(RequestId, Instant)>,
    given_up: Option<RequestId>,
    _open: DropGuard,
}

impl Transport<RoleClient> for Tap {
    type Error = Broken;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Broken>> + Send + 'static {
        let Handshake { era, over_http, log, silent } = self.handshake.clone();
        log.message(true, &message);
        let mut is_probe = false;
        if let JsonRpcMessage::Request(request) = &message
            && matches!(request.request, ClientRequest::DiscoverRequest(_))
            && era == Era::Unknown
        {
            is_probe = true;
            self.probe = Some((
                request.id.clone(),
                Instant::now() + if over_http { HTTP_SILENCE } else { STDIO_SILENCE },
            ));
        }
        let sending = self.inner.put(message);
        async move {
            if !is_probe {
                return sending.await;
            }
            timeout(HTTP_SILENCE, sending).await.unwrap_or_else(|_| {
                silent.store(true, Ordering::Relaxed);
                Err(Broken("it did not answer".into()))
            })
        }
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        loop {
            let message = match &self.probe {
                None => self.inner.get().await?,
                Some((id, deadline)) => match timeout_at(*deadline, self.inner.get()).await {
                    Ok(message) => message?,
                    Err(_) => {
                        self.handshake.silent.store(true, Ordering::Relaxed);
                        (self.given_up, self.probe) = (Some(id.clone()), None);
                        let refusal = ErrorData::new(ErrorCode::METHOD_NOT_FOUND, "no answer", None);
                        return Some(JsonRpcMessage::error(refusal, self.given_up.clone()));
                    }
                },
            };
            self.handshake.log.message(false, &message);
            let answered = match &message {
                JsonRpcMessage::Response(response) => Some(&response.id),
                JsonRpcMessage::Error(error) => error.id.as_ref(),
                _ => return Some(message),
            };
            self.probe = None;
            if answered.is_none() || answered != self.given_up.as_ref() {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> Result<(), Broken> {
        self.inner.shut().await
    }
}
