//! Plays an attempt through the product's own loop: unattended, in `auto` mode, and within its limits.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use belay_agent::{Host, Outfit, Session, ShellFacts, UserMessage};
use belay_builtins::Shell;
use belay_eval::{Ending, Limits, Played, Purse, Scene, Workplace};
use belay_mcp::Servers;
use belay_os::environment::UserEnvironment;
use belay_os::launch::{Confinement, Environment};
use belay_project::Project;
use belay_protocol::message::ToolSpec;
use belay_protocol::{Activity, EntryId, ErrorCode, EvalVariant, Mode};
use belay_providers::{Client, ModelInfo};
use belay_store::ConversationState;
use belay_tools::{AnyTool, Filter, Pool, Registry, SEARCH_TOOL};
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::past;
use crate::host::shell_facts;
use crate::{Result, Service};

const TICK: Duration = Duration::from_millis(250);

/// An open copy of a task's folder. It is in none of the person's lists.
#[derive(Clone)]
pub(super) struct Set {
    service: Arc<Service>,
    client: Arc<Client>,
    project: Arc<Project>,
    environment: Environment,
    variant: EvalVariant,
    cancel: CancellationToken,
    servers: Arc<Servers>,
    /// The servers' tools, under the variant's names.
    served: Vec<Arc<dyn AnyTool>>,
    stable_names: HashMap<String, String>,
}

/// What an agent and its subagents share.
struct Allowance {
    limits: Limits,
    purse: Arc<Purse>,
    paid: Mutex<f64>,
    ending: Mutex<Option<Ending>>,
    sessions: Mutex<Vec<Arc<Session>>>,
}

struct Performer {
    set: Set,
    session: Arc<Session>,
    shell: Arc<Shell>,
    allowance: Arc<Allowance>,
    rounds: AtomicU32,
}

impl Set {
    pub fn new(
        service: Arc<Service>,
        client: Arc<Client>,
        project: Arc<Project>,
        environment: Environment,
        servers: Servers,
        Scene { variant, cancel, .. }: Scene,
    ) -> Self {
        let (mut served, mut stable_names) = (Vec::new(), HashMap::new());
        for tool in servers.tools() {
            let adapted = belay_eval::adapt(tool.clone(), &variant);
            stable_names.insert(adapted.name().to_owned(), tool.name().to_owned());
            served.push(adapted);
        }
        let servers = Arc::new(servers);
        Self { service, client, project, environment, variant, cancel, servers, served, stable_names }
    }

    fn shell(&self) -> Arc<Shell> {
        let root = self.project.path.to_path_buf();
        Shell::new(root.clone(), root, UserEnvironment::fixed(self.environment.clone()), Vec::new())
    }

    fn registry(&self, shell: &Arc<Shell>, subagent: bool) -> Registry {
        let built_in = belay_builtins::pool(shell, &self.project).into_iter();
        let built_in = built_in.map(|tool| belay_eval::adapt(tool, &self.variant)).collect();
        // Without the search tool, nothing is deferred.
        let no_search = (self.variant.deferral == Some(false))
            .then(|| (SEARCH_TOOL.to_owned(), "the variant".to_owned()));
        let filter = Filter {
            policy: self.project.policy(),
            images: self.client.model().images,
            attended: false,
            subagent,
            switched_off: Vec::from_iter(no_search),
            only: None,
        };
        Registry::new(Pool { built_in, others: self.served.clone() }, filter)
    }

    fn stable_name(&self, name: String) -> String {
        self.stable_names.get(&name).cloned().unwrap_or(name)
    }

    fn performer(
        &self,
        allowance: Arc<Allowance>,
        parent: Option<(EntryId, Arc<Session>)>,
    ) -> Result<Arc<Performer>> {
        let (shared, (call, parent)) = (&self.service.shared, parent.unzip());
        let state = ConversationState { mode: Mode::Auto, parent: call, ..ConversationState::default() };
        let stored = shared.store.create_conversation(&self.project.path.to_string_lossy(), state)?;
        let session = Arc::new(Session::new(shared.clone(), self.project.clone(), stored, parent));
        allowance.sessions.lock().push(session.clone());
        Ok(Arc::new(Performer {
            set: self.clone(),
            session,
            shell: self.shell(),
            allowance,
            rounds: AtomicU32::new(0),
        }))
    }
}

impl Workplace for Set {
    fn tools(&self) -> Vec<ToolSpec> {
        let listings = self.registry(&self.shell(), false).listings().into_iter();
        // The search tool's description is the list of the others, and not for rewording.
        let offered = listings.filter(|tool| tool.left_out.is_none() && tool.name != SEARCH_TOOL);
        offered
            .map(|it| ToolSpec {
                name: self.stable_name(it.name),
                description: it.description,
                schema: it.schema,
            })
            .collect()
    }

    fn walls(&self) -> Arc<dyn Confinement> {
        self.project.sandbox()
    }

    fn environment(&self) -> Environment {
        self.environment.clone()
    }

    fn play(&self, prompt: String, limits: Limits, purse: Arc<Purse>) -> BoxFuture<'_, Result<Played>> {
        Box::pin(async move {
            let (paid, ending, sessions) = Default::default();
            let allowance = Allowance { limits, purse, paid, ending, sessions };
            let performer = self.performer(Arc::new(allowance), None)?;
            let (session, granted) = (&performer.session, self.stable_names.keys().cloned().collect());
            let mut claim = session.claim()?;
            claim.add_user_message(UserMessage { granted, ..UserMessage::new(prompt) })?;
            claim.start_turn(performer.clone());
            tokio::select! {
                () = session.rest() => {}
                () = self.cancel.cancelled() => performer.end(Ending::Interrupted("Stopped.".to_owned())),
                () = performer.time_is_up() => performer.end(Ending::Fell(format!("It took over {} s.", limits.seconds))),
            }
            session.rest().await;
            performer.shell.end().await;
            performer.pay();

            let mut told = past::read(&self.service.shared.store, session.id)?;
            told.calls
                .iter_mut()
                .for_each(|call| call.tool = self.stable_name(std::mem::take(&mut call.tool)));
            let ending = performer.allowance.ending.lock().take().or_else(|| performer.failure());
            Ok(Played {
                conversation: session.id,
                ending: ending.unwrap_or(Ending::Answered),
                last_message: told.last_message,
                calls: told.calls,
                meter: session.view().meter,
            })
        })
    }

    fn close(&self) -> BoxFuture<'_, ()> {
        Box::pin(self.servers.end())
    }
}

impl Performer {
    fn end(&self, ending: Ending) {
        self.allowance.ending.lock().get_or_insert(ending);
        self.session.root().stop();
        self.session.stop();
    }

    /// The clock stands still while the provider is being tried again.
    async fn time_is_up(&self) {
        let mut left = Duration::from_secs(self.allowance.limits.seconds.get().into());
        while !left.is_zero() {
            tokio::time::sleep(TICK).await;
            let is_retrying = |it: &Arc<Session>| matches!(it.view().activity, Activity::Retrying { .. });
            if !self.allowance.sessions.lock().iter().any(is_retrying) {
                left = left.saturating_sub(TICK);
            }
        }
    }

    fn pay(&self) {
        let mut paid = self.allowance.paid.lock();
        let cost = self.session.root().view().meter.dollars.unwrap_or(0.0);
        self.allowance.purse.pay(cost - std::mem::replace(&mut *paid, cost));
    }

    /// Only the model's own failure counts against a task: an outage does not.
    fn failure(&self) -> Option<Ending> {
        let Activity::Failed { error } = self.session.view().activity else { return None };
        Some(match error.code {
            ErrorCode::Model => Ending::Fell(error.message),
            _ => Ending::Interrupted(error.message),
        })
    }
}

impl Host for Performer {
    fn client(&self) -> BoxFuture<'_, Result<Arc<Client>>> {
        Box::pin(async { Ok(self.set.client.clone()) })
    }

    fn outfit(&self, _model: Option<&ModelInfo>) -> Result<Outfit> {
        Ok(Outfit {
            registry: self.set.registry(&self.shell, self.session.parent.is_some()),
            budgets: Default::default(),
            context_tokens: self.set.client.model().context as usize,
        })
    }

    fn before_request(&self) {
        self.pay();
        let (limits, meter) = (self.allowance.limits, self.session.root().view().meter);
        if self.rounds.fetch_add(1, Ordering::Relaxed) >= limits.rounds.get() {
            self.end(Ending::Fell(format!("It was not done after {} rounds.", limits.rounds)));
        } else if meter.input + meter.output >= limits.tokens.get().into() {
            self.end(Ending::Fell(format!("It was not done after {} tokens.", limits.tokens)));
        } else if let Some(reason) = self.allowance.purse.exhausted() {
            self.end(Ending::Interrupted(reason));
        }
    }

    fn tools_version(&self) -> u64 {
        0
    }

    fn shell(&self) -> ShellFacts {
        shell_facts(&self.shell)
    }

    fn subagent(&self, call: EntryId) -> Result<(Arc<Session>, Arc<dyn Host>)> {
        let performer = self.set.performer(self.allowance.clone(), Some((call, self.session.clone())))?;
        Ok((performer.session.clone(), performer))
    }

    /// An outage that hits a subagent must not fail its parent either.
    fn dismiss(&self) -> BoxFuture<'_, ()> {
        if let Some(outage @ Ending::Interrupted(_)) = self.failure() {
            self.end(outage);
        }
        Box::pin(self.shell.end())
    }
}
