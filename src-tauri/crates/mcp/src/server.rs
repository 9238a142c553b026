//! One server's life: starting, following its lists, failing, restarting and ending.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use belay_protocol::{ServerStatus, ServerView};
use belay_tools::Context;
use futures::future::OptionFuture;
use parking_lot::Mutex;
use rmcp::model::SubscriptionFilter;
use rmcp::transport::StreamableHttpClientTransport;
use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::catalog::Catalog;
use crate::config::Config;
use crate::handshake::{Era, Handshake, Running};
use crate::link::{Fault, Link, Listener};
use crate::log::Log;
use crate::oauth::Account;
use crate::process::Process;
use crate::sources::Entry;
use crate::{Surroundings, http};

/// Long enough for `npx` or `uvx` to fetch the server first.
const START_WAIT: Duration = Duration::from_secs(90);
const CLOSE_WAIT: Duration = Duration::from_secs(1);
const SIGN_IN_WAIT: Duration = Duration::from_secs(900);
/// Keeps a server that never stops announcing changes from costing much.
const RELIST_PAUSE: Duration = Duration::from_millis(200);
const RESUBSCRIBE_PAUSE: Duration = Duration::from_secs(5);

pub(crate) struct Server {
    pub entry: Entry,
    pub log: Arc<Log>,
    surroundings: Arc<dyn Surroundings>,
    account: Arc<Account>,
    state: watch::Sender<State>,
    restart: Notify,
    stop: CancellationToken,
    ended: CancellationToken,
    signing_in: Mutex<CancellationToken>,
}

struct State {
    status: ServerStatus,
    link: Option<Link>,
    /// Outlives the connection, so that a dead server's tools can say why they fail.
    catalog: Arc<Catalog>,
}

/// What must be wound up, however an attempt ends.
#[derive(Default)]
struct Connection {
    process: Option<Process>,
    running: Option<Running>,
}

impl Connection {
    /// Tells how the process ended.
    async fn close(&mut self) -> String {
        if let Some(mut running) = self.running.take() {
            running.close_with_timeout(CLOSE_WAIT).await.ok();
        }
        OptionFuture::from(self.process.take().map(Process::end)).await.unwrap_or_default()
    }
}

impl Server {
    /// `former` is the server that this one replaces. It ends first, since it may hold a port or a lock.
    pub fn start(entry: Entry, former: Option<Arc<Self>>, surroundings: Arc<dyn Surroundings>) -> Arc<Self> {
        let log = Arc::new(Log::new(surroundings.clone()));
        // Secrets that are written out in the entry are masked even if it never starts.
        surroundings.add_secrets(entry.config.expanded(&Default::default()).1.secrets);
        let status = entry.barred.clone().unwrap_or(ServerStatus::Starting);
        let server = Arc::new(Self {
            account: Account::new(surroundings.clone(), log.clone()),
            state: watch::Sender::new(State { status, link: None, catalog: Arc::default() }),
            restart: Notify::new(),
            stop: CancellationToken::new(),
            ended: CancellationToken::new(),
            signing_in: Mutex::default(),
            entry,
            log,
            surroundings,
        });
        tokio::spawn(server.clone().live(former));
        server
    }

    pub fn view(&self) -> ServerView {
        let Entry { name, source, removable, config, .. } = &self.entry;
        ServerView {
            name: name.clone(),
            source: source.display().to_string(),
            target: self.log.tidy(&config.target()),
            removable: *removable,
            status: self.state.borrow().status.clone(),
        }
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        self.state.borrow().catalog.clone()
    }

    pub async fn settled(&self) {
        self.state.subscribe().wait_for(|state| state.status != ServerStatus::Starting).await.ok();
    }

    pub fn restart(&self) {
        if self.entry.barred.is_none() && !self.stop.is_cancelled() {
            self.lose_link(ServerStatus::Starting);
            self.restart.notify_one();
        }
    }

    pub fn stop(&self) {
        self.stop.cancel();
    }

    pub async fn ended(&self) {
        self.ended.cancelled().await;
    }

    pub async fn sign_in(self: &Arc<Self>) -> Result<String, String> {
        if !self.entry.config.is_http() || self.entry.barred.is_some() {
            return Err("only a server that runs over HTTP has a sign-in".to_owned());
        }
        let attempt = self.stop.child_token();
        std::mem::replace(&mut *self.signing_in.lock(), attempt.clone()).cancel();
        let (config, _) = self.entry.config.expanded(&self.surroundings.environment().await);
        let (page, finish) = self.account.begin(&config).await.map_err(|why| self.log.tidy(&why))?;
        let this = self.clone();
        tokio::spawn(async move {
            if let Some(Ok(())) = attempt.run_until_cancelled(timeout(SIGN_IN_WAIT, finish)).await {
                this.restart();
            }
        });
        Ok(page)
    }

    /// Waits for a server that is starting.
    pub async fn link(&self) -> Result<Link, String> {
        self.settled().await;
        let State { status, link, .. } = &*self.state.borrow();
        link.clone().ok_or_else(|| match status {
            ServerStatus::Failed { reason } | ServerStatus::Held { reason } => {
                format!("The MCP server {} is not running. {reason}", self.entry.name)
            }
            ServerStatus::NeedsSignIn => self.blame(&Fault::SignIn(None)),
            _ => self.blame(&Fault::Closed),
        })
    }

    pub async fn request(
        &self,
        method: &str,
        params: Value,
        call: Option<&Context>,
    ) -> Result<Value, String> {
        let stop = call.map(|call| call.cancel.clone()).unwrap_or_default();
        let link = stop.run_until_cancelled(self.link()).await.ok_or("Stopped.")??;
        let fault = match link.request(method, params, self.entry.config.timeout(), call).await {
            Ok(result) => return Ok(result),
            Err(fault) => fault,
        };
        match &fault {
            Fault::SignIn(challenge) => {
                self.account.challenge.lock().clone_from(challenge);
                // The link stays: other tools may need no more than was granted.
                self.set(|state| state.status = ServerStatus::NeedsSignIn);
            }
            Fault::Closed => {
                // The exit status is known a moment later.
                let mut state = self.state.subscribe();
                timeout(CLOSE_WAIT * 5, state.wait_for(|state| state.link.is_none())).await.ok();
                if let ServerStatus::Failed { reason } = &state.borrow().status {
                    return Err(format!(
                        "The MCP server {} stopped during the call. {reason}",
                        self.entry.name
                    ));
                }
            }
            Fault::Other(_) => {}
        }
        Err(self.blame(&fault))
    }

    fn blame(&self, fault: &Fault) -> String {
        self.log.tidy(&format!("The request to the MCP server {} failed: {fault}.", self.entry.name))
    }

    async fn live(self: Arc<Self>, former: Option<Arc<Self>>) {
        let _ended = self.ended.clone().drop_guard();
        if let Some(former) = former {
            former.ended().await;
        }
        while self.entry.barred.is_none() && !self.stop.is_cancelled() {
            let mut connection = Connection::default();
            tokio::select! {
                biased;
                () = self.stop.cancelled() => {}
                () = self.restart.notified() => self.lose_link(ServerStatus::Starting),
                () = async {
                    let status = self.run(&mut connection).await;
                    self.lose_link(status);
                    std::future::pending().await
                } => {}
            }
            connection.close().await;
        }
        if self.entry.barred.is_none() {
            self.lose_link(ServerStatus::Held { reason: "It was stopped.".to_owned() });
        }
    }

    /// Returns when the server is of no more use.
    async fn run(&self, connection: &mut Connection) -> ServerStatus {
        let environment = self.surroundings.environment().await;
        let (config, findings) = self.entry.config.expanded(&environment);
        self.surroundings.add_secrets(findings.secrets);
        let unset: Vec<_> =
            findings.unset.iter().map(|name| format!("The variable {name} is not set.")).collect();

        let late = |_| Err(Fault::Other(format!("it was not ready in {START_WAIT:?}")));
        let fault = match timeout(START_WAIT, self.connect(&config, connection)).await.unwrap_or_else(late) {
            Ok((link, catalog)) => {
                self.publish(&link, catalog, &unset);
                tokio::select! {
                    () = self.follow(&link, &unset) => {}
                    () = link.listener.closed.cancelled() => {}
                    Some(()) = OptionFuture::from(connection.process.as_mut().map(Process::exited)) => {}
                }
                Fault::Closed
            }
            Err(fault) => fault,
        };
        let ending = connection.close().await;
        if let Fault::SignIn(challenge) = fault {
            *self.account.challenge.lock() = challenge;
            return ServerStatus::NeedsSignIn;
        }
        let hints: String = unset.iter().map(|hint| format!(" {hint}")).collect();
        ServerStatus::Failed { reason: self.log.tidy(&format!("It failed: {fault}.{hints}{ending}")) }
    }

    /// Some legacy servers die of the probe, and a slow modern one is taken for legacy at first.
    async fn connect(&self, config: &Config, connection: &mut Connection) -> Result<(Link, Catalog), Fault> {
        let (over_http, log) = (config.is_http(), self.log.clone());
        let mut handshake = Handshake { era: Era::Unknown, over_http, log, silent: Arc::default() };
        loop {
            let fault = match self.attempt(config, &handshake, connection).await {
                Err(fault) if !matches!(fault, Fault::SignIn(_)) => fault,
                settled => return settled,
            };
            let silent = handshake.silent.load(Ordering::Relaxed);
            handshake.era = match (handshake.era, &fault) {
                (Era::Unknown, Fault::Other(_)) if silent && !over_http => Era::Modern,
                (Era::Unknown, _) if silent || connection.running.is_none() => Era::Legacy,
                (Era::Legacy, _) if silent && over_http => Era::Modern,
                _ => return Err(fault),
            };
            connection.close().await;
        }
    }

    async fn attempt(
        &self,
        config: &Config,
        handshake: &Handshake,
        connection: &mut Connection,
    ) -> Result<(Link, Catalog), Fault> {
        let listener = Listener::new();
        let running = if config.is_http() {
            let settings = http::settings(config).map_err(Fault::Other)?;
            let plain = http::client(config).await.map_err(Fault::Other)?;
            match self.account.client(config, &plain).await.map_err(Fault::Other)? {
                Some(client) => {
                    handshake
                        .with(StreamableHttpClientTransport::with_client(client, settings), listener.clone())
                        .await
                }
                None => {
                    handshake
                        .with(StreamableHttpClientTransport::with_client(plain, settings), listener.clone())
                        .await
                }
            }
        } else {
            let environment = self.surroundings.environment().await;
            let (process, transport) = Process::spawn(config, &self.entry.folder, environment, &self.log)
                .map_err(|error| Fault::Other(format!("cannot start {}: {error}", config.command)))?;
            connection.process = Some(process);
            handshake.with(transport, listener.clone()).await
        };
        let peer = connection.running.insert(running?).peer().clone();
        let link = Link { server: self.entry.name.clone(), peer, listener };
        let catalog = Catalog::read(&link).await?;
        Ok((link, catalog))
    }

    /// Reads the lists again whenever the server says that they have changed. Never returns.
    async fn follow(&self, link: &Link, unset: &[String]) {
        let relist = async {
            loop {
                link.listener.lists_changed.notified().await;
                match Catalog::read(link).await {
                    Ok(catalog) => self.publish(link, catalog, unset),
                    Err(fault) => {
                        self.log.print(&format!("(Belay) Its lists could not be read again: {fault}."))
                    }
                }
                sleep(RELIST_PAUSE).await;
            }
        };
        tokio::join!(relist, subscribe(link));
    }

    fn publish(&self, link: &Link, catalog: Catalog, unset: &[String]) {
        let status = ServerStatus::Ready {
            tools: catalog.tools.len() as u32,
            protocol: link.peer.peer_info().map(|info| info.protocol_version.to_string()).unwrap_or_default(),
            problems: unset.iter().chain(&catalog.problems).map(|problem| self.log.tidy(problem)).collect(),
        };
        self.set(|state| {
            if *state.catalog != catalog {
                state.catalog = Arc::new(catalog);
            }
            (state.status, state.link) = (status, Some(link.clone()));
        });
    }

    fn lose_link(&self, status: ServerStatus) {
        self.set(|state| (state.status, state.link) = (status, None));
    }

    fn set(&self, change: impl FnOnce(&mut State)) {
        self.state.send_modify(change);
        self.surroundings.changed();
    }
}

/// A modern server tells of changes only to those who ask.
async fn subscribe(link: &Link) {
    let Some(info) = link.peer.peer_info().filter(|info| !info.protocol_version.has_initialize()) else {
        return;
    };
    let mut lists = SubscriptionFilter::new();
    (lists.tools_list_changed, lists.prompts_list_changed, lists.resources_list_changed) =
        (Some(true), Some(true), Some(true));
    let lists = lists.supported_by(&info.capabilities);
    while lists != SubscriptionFilter::new()
        && let Ok(mut subscription) = link.peer.listen(lists.clone()).await
    {
        // Something may have changed while nobody listened.
        link.listener.lists_changed.notify_one();
        while let Ok(Some(_)) = subscription.next().await {
            link.listener.lists_changed.notify_one();
        }
        sleep(RESUBSCRIBE_PAUSE).await;
    }
}
