//! Requests over a live connection: progress, questions, cancellation and a deadline.
//!
//! Results are plain JSON, so that one malformed part of a list costs only itself.

use std::sync::Arc;
use std::time::Duration;

use belay_protocol::Progress;
use belay_tools::Context;
use parking_lot::Mutex;
use rmcp::model::{
    ClientConfig, ClientRequest, ElicitRequestParams, ElicitResult, ErrorData, Implementation,
    ProgressNotificationParam, ProtocolVersion, SubscriptionFilter,
};
use rmcp::service::{NotificationContext, PeerRequestOptions, RequestContext};
use rmcp::{ClientHandler, Peer, RoleClient, ServiceError};
use serde_json::{Map, Value, json};
use tokio::sync::{Notify, broadcast, mpsc, oneshot};
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tokio_util::sync::CancellationToken;

use crate::elicitation::ask;
use crate::explain;

/// Times that a server may ask for more input within one request.
const MOST_ROUNDS: usize = 20;
const ROUND_PAUSE: Duration = Duration::from_millis(100);
const CANCEL_WAIT: Duration = Duration::from_millis(500);
const RESUBSCRIBE_PAUSE: Duration = Duration::from_secs(5);
const PROGRESS_PAUSE: Duration = Duration::from_millis(50);

pub(crate) enum Fault {
    /// With the server's `WWW-Authenticate` header.
    SignIn(Option<String>),
    Closed,
    Other(String),
}

impl std::fmt::Display for Fault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::SignIn(_) => "the user must sign in to it, in Belay's window",
            Self::Closed => "it closed the connection",
            Self::Other(why) => why,
        })
    }
}

impl From<ServiceError> for Fault {
    fn from(error: ServiceError) -> Self {
        if error.auth_challenge().is_some() || error.is_authorization_required() {
            return Self::SignIn(error.auth_challenge().map(String::from));
        }
        match error {
            ServiceError::TransportClosed => Self::Closed,
            ServiceError::TransportSend(error) => Self::Other(explain(error.error.as_ref())),
            ServiceError::McpError(ErrorData { code, message, data, .. }) => {
                let data = data.map(|data| format!(" {data}")).unwrap_or_default();
                Self::Other(format!("{message} (error {}){data}", code.0))
            }
            error => Self::Other(explain(&error)),
        }
    }
}

type Question = (Value, oneshot::Sender<Value>);

/// Takes what a server sends unasked.
#[derive(Clone)]
pub(crate) struct Listener {
    pub lists_changed: Arc<Notify>,
    pub closed: CancellationToken,
    progress: broadcast::Sender<ProgressNotificationParam>,
    /// The running calls. A legacy server does not say which of them a question belongs to.
    callers: Arc<Mutex<Vec<mpsc::UnboundedSender<Question>>>>,
}

impl Listener {
    pub fn new() -> Self {
        Self {
            lists_changed: Arc::default(),
            closed: CancellationToken::new(),
            progress: broadcast::channel(64).0,
            callers: Arc::default(),
        }
    }
}

impl ClientHandler for Listener {
    fn get_info(&self) -> ClientConfig {
        let capabilities = serde_json::from_value(json!({"elicitation": {"form": {}, "url": {}}}));
        ClientConfig::new(
            capabilities.unwrap_or_default(),
            Implementation::new("belay", env!("CARGO_PKG_VERSION")),
        )
        .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE)
    }

    async fn create_elicitation(
        &self,
        request: ElicitRequestParams,
        _: RequestContext<RoleClient>,
    ) -> Result<ElicitResult, ErrorData> {
        let (answer, answered) = oneshot::channel();
        let newest = self.callers.lock().iter().rfind(|caller| !caller.is_closed()).cloned();
        newest.and_then(|caller| caller.send((json!(request), answer)).ok());
        let answer = answered.await.unwrap_or_else(|_| json!({"action": "cancel"}));
        serde_json::from_value(answer).map_err(|error| ErrorData::internal_error(error.to_string(), None))
    }

    async fn on_progress(&self, progress: ProgressNotificationParam, _: NotificationContext<RoleClient>) {
        self.progress.send(progress).ok();
    }

    async fn on_tool_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.lists_changed.notify_one();
    }

    async fn on_prompt_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.lists_changed.notify_one();
    }

    async fn on_resource_list_changed(&self, _: NotificationContext<RoleClient>) {
        self.lists_changed.notify_one();
    }
}

#[derive(Clone)]
pub(crate) struct Link {
    pub server: String,
    pub peer: Peer<RoleClient>,
    pub listener: Listener,
}

impl Link {
    /// Time that the person takes to answer does not count towards `patience`. Without a `call`,
    /// nobody is asked.
    pub async fn request(
        &self,
        method: &str,
        first: Value,
        patience: Duration,
        call: Option<&Context>,
    ) -> Result<Value, Fault> {
        let mut params = first.clone();
        for _ in 0..MOST_ROUNDS {
            let result = self.exchange(json!({"method": method, "params": params}), patience, call).await?;
            if result["resultType"] != "input_required" {
                return Ok(result);
            }
            let mut answers = Map::new();
            for (key, wanted) in result["inputRequests"].as_object().into_iter().flatten() {
                if wanted["method"] != "elicitation/create" {
                    return Err(Fault::Other(format!(
                        "it asked for {}, which Belay does not offer",
                        wanted["method"]
                    )));
                }
                answers.insert(key.clone(), ask(&self.server, &wanted["params"], call).await);
            }
            params = first.clone();
            if let Some(state) = result.get("requestState") {
                params["requestState"] = state.clone();
            }
            match answers.is_empty() {
                true => sleep(ROUND_PAUSE).await,
                false => params["inputResponses"] = answers.into(),
            }
        }
        Err(Fault::Other(format!("it still asked for more input after {MOST_ROUNDS} rounds")))
    }

    /// A modern server tells of changes only to those who ask.
    pub async fn subscribe(&self) {
        let Some(info) = self.peer.peer_info().filter(|info| !info.protocol_version.has_initialize()) else {
            return;
        };
        let mut lists = SubscriptionFilter::new();
        (lists.tools_list_changed, lists.prompts_list_changed, lists.resources_list_changed) =
            (Some(true), Some(true), Some(true));
        let lists = lists.supported_by(&info.capabilities);
        while lists != SubscriptionFilter::new()
            && let Ok(mut subscription) = self.peer.listen(lists.clone()).await
        {
            // Something may have changed while nobody listened.
            self.listener.lists_changed.notify_one();
            while let Ok(Some(_)) = subscription.next().await {
                self.listener.lists_changed.notify_one();
            }
            sleep(RESUBSCRIBE_PAUSE).await;
        }
    }

    async fn exchange(
        &self,
        request: Value,
        patience: Duration,
        call: Option<&Context>,
    ) -> Result<Value, Fault> {
        let stop = call.map(|call| call.cancel.clone()).unwrap_or_default();
        let stopped = || Fault::Other("the call was stopped".to_owned());
        let request: ClientRequest =
            serde_json::from_value(request).map_err(|error| Fault::Other(error.to_string()))?;
        let mut progress = self.listener.progress.subscribe();
        let (caller, mut questions) = mpsc::unbounded_channel();
        if call.is_some() {
            let mut callers = self.listener.callers.lock();
            callers.retain(|caller| !caller.is_closed());
            callers.push(caller);
        }
        let sending = self.peer.send_request_with_option(request, PeerRequestOptions::no_options());
        let mut handle = stop.run_until_cancelled(sending).await.ok_or_else(stopped)??;
        let (mut deadline, mut next_report) = (Instant::now() + patience, Instant::now());
        let fault = loop {
            tokio::select! {
                result = &mut handle.rx => return Ok(json!(result.map_err(|_| Fault::Closed)??)),
                () = stop.cancelled() => break stopped(),
                () = sleep_until(deadline) => break Fault::Other(format!("it gave no answer in {patience:?}")),
                Some((question, answer)) = questions.recv() => {
                    let asked = Instant::now();
                    answer.send(ask(&self.server, &question, call).await).ok();
                    deadline += asked.elapsed();
                }
                news = async { sleep_until(next_report).await; progress.recv().await } => {
                    let waiting = std::iter::from_fn(|| progress.try_recv().ok());
                    let own = news.into_iter().chain(waiting).filter(|news| news.progress_token == handle.progress_token);
                    if let (Some(newest), Some(call)) = (own.last(), call) {
                        report(&newest, call);
                        next_report = Instant::now() + PROGRESS_PAUSE;
                    }
                }
            }
        };
        timeout(CANCEL_WAIT, handle.cancel(Some(fault.to_string()))).await.ok();
        Err(fault)
    }
}

fn report(news: &ProgressNotificationParam, call: &Context) {
    let total = news.total.map(|total| format!(" of {total}")).unwrap_or_default();
    let message = news.message.as_ref().map(|message| format!(": {message}")).unwrap_or_default();
    let line = belay_text::shorten(&call.secrets.mask(&format!("{}{total}{message}", news.progress)), 300);
    call.reporter.progress(Progress { tail: vec![line], ..Progress::default() });
}
