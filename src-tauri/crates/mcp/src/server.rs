//! One server's life: starting, following its lists, failing, restarting and ending.

use std::sync::Arc;
use std::time::Duration;

use belay_protocol::{ServerStatus, ServerView};
use belay_tools::Context;
use parking_lot::Mutex;
use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::Surroundings;
use crate::catalog::Catalog;
use crate::connection::{Connection, Target};
use crate::link::{Fault, Link};
use crate::log::Log;
use crate::oauth::Account;
use crate::sources::Entry;

/// Long enough for `npx` or `uvx` to fetch the server first.
const START_WAIT: Duration = Duration::from_secs(90);
/// Longer than it takes to close a connection and end its process.
const ENDING_WAIT: Duration = Duration::from_secs(10);
const SIGN_IN_WAIT: Duration = Duration::from_secs(900);
/// Keeps a server that never stops announcing changes from costing much.
const RELIST_PAUSE: Duration = Duration::from_millis(200);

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
                timeout(ENDING_WAIT, state.wait_for(|state| state.link.is_none())).await.ok();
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

        let target =
            Target { entry: &self.entry, config, environment, account: &self.account, log: &self.log };
        let late = |_| Err(Fault::Other(format!("it was not ready in {START_WAIT:?}")));
        let fault = match timeout(START_WAIT, connection.open(&target)).await.unwrap_or_else(late) {
            Ok((link, catalog)) => {
                self.publish(&link, catalog, &unset);
                tokio::select! {
                    () = self.follow(&link, &unset) => {}
                    () = link.listener.closed.cancelled() => {}
                    () = connection.process_exited() => {}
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
        tokio::join!(relist, link.subscribe());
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
