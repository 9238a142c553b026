//! The loop: ask the model, run its calls, and go on until it has no more.

use std::path::PathBuf;
use std::sync::Arc;

use belay_project::Instructions;
use belay_protocol::message::{Assistant, Block, Origin, ToolCall};
use belay_protocol::{Activity, Api, Check, EntryId, Error, ErrorCode};
use belay_providers::{Client, Prompt, Stop, Usage};
use belay_store::{Opening, Record};
use belay_text::Limit;
use belay_tools::{Budgets, Registry};

use crate::calls::{Pipeline, Schedule};
use crate::history::calls_of;
use crate::streaming::{Streamed, stream_reply};
use crate::{Claim, Session, notes, prompt};

/// A model that keeps running into its output limit is not asked to go on for ever.
const MOST_CUT_REPLIES: u32 = 3;
const CUT_REPLY_NOTE: &str =
    "Your reply hit the output limit, and any unfinished call was dropped. Go on, in smaller steps.";

/// What a conversation's calls are run with.
pub struct Outfit {
    pub registry: Registry,
    pub budgets: Budgets,
    pub context_tokens: usize,
    /// A person is there to answer prompts.
    pub attended: bool,
    pub shell: Box<dyn Fn() -> ShellFacts + Send + Sync>,
}

pub struct ShellFacts {
    pub working_directory: PathBuf,
    pub has_running_jobs: bool,
}

impl Claim {
    /// Starts a turn in the background. `equip` may take its time, and Stop ends it.
    pub fn start_turn(
        mut self,
        equip: impl Future<Output = Result<(Arc<Client>, Outfit), Error>> + Send + 'static,
    ) {
        self.session.set_activity(Activity::Working);
        tokio::spawn(async move {
            let played = async {
                if let Some(equipment) = self.cancel.run_until_cancelled(equip).await {
                    let (client, outfit) = equipment?;
                    self.play(&client, outfit).await?;
                }
                if self.cancel.is_cancelled() {
                    self.add(Record::Notice { text: "Stopped.".to_owned() })?;
                }
                Ok(())
            };
            let activity = played.await.map_or_else(|error| Activity::Failed { error }, |()| Activity::Idle);
            self.end(activity);
        });
    }

    async fn play(&mut self, client: &Client, outfit: Outfit) -> Result<(), Error> {
        let opening = self.opening(&outfit)?;
        let pipeline = self.pipeline(outfit);
        let cache_key = format!("belay-{}", self.session.id);
        let mut cut_replies = 0;
        while !self.cancel.is_cancelled() {
            let id = self.history.next_id();
            let (system, tools, messages) = (&opening.system, &opening.tools, &self.history.messages);
            let prompt = Prompt { system, tools, messages, cache_key: &cache_key };
            let (reply, schedule) = match stream_reply(client, prompt, &pipeline, id).await? {
                Streamed::Whole { reply, schedule } => (reply, schedule),
                Streamed::Stopped { text } => return self.keep_partial_reply(text),
            };
            // A key from the keychain or from a command is known only once it has been used.
            self.session.project.secrets.add_values(client.secrets());
            self.count(client, reply.usage)?;
            let made_calls = self.take_reply(id, reply.message, schedule).await?;
            match reply.stop {
                Stop::MaxTokens if !made_calls => {
                    cut_replies += 1;
                    if cut_replies > MOST_CUT_REPLIES {
                        return Err(provider_error(
                            "The model keeps hitting its output limit. Raise it in the provider's settings, or ask for less at once.",
                        ));
                    }
                    self.add(Record::Note { text: CUT_REPLY_NOTE.to_owned() })?;
                }
                Stop::Refusal(details) => {
                    return Err(provider_error(&format!("The model declined to go on. {details}")));
                }
                Stop::ContextFull => {
                    return Err(provider_error("The model's context is full. Start a new conversation."));
                }
                Stop::Pause => {}
                _ if made_calls => cut_replies = 0,
                _ => break,
            }
        }
        Ok(())
    }

    /// Saves a reply and gives each of its calls a result. Says whether there were any.
    async fn take_reply(&mut self, id: u32, reply: Assistant, schedule: Schedule) -> Result<bool, Error> {
        let session = self.session.clone();
        let calls: Vec<_> = calls_of(session.id, id, &reply).map(|(id, call)| (id, call.clone())).collect();
        self.history.append(&session.shared.store, id, Record::Assistant(reply))?;
        let made_calls = !calls.is_empty();
        let results = schedule.run(calls, &mut self.history).await;
        session.shared.feed.settle(session.id);
        match results {
            Ok(results) => self.history.push_results(results),
            Err(error) => {
                // The next claim reads the branch again, and finds a result for every call.
                self.history.head = None;
                return Err(error);
            }
        }
        Ok(made_calls)
    }

    /// Runs one call that the person wrote, as a turn of its own.
    pub async fn run_call(mut self, outfit: Outfit, tool: String, input: String) -> Result<EntryId, Error> {
        self.add_user_message(format!("belay call {tool}"), None)?;
        let (schedule, id) = (Schedule::new(self.pipeline(outfit)), self.history.next_id());
        let call = ToolCall { id: format!("call_{id}"), name: tool, input, raw: None };
        self.take_reply(id, without_provider(Block::Call(call)), schedule).await?;
        Ok(EntryId { conversation: self.session.id, message: id, block: 0 })
    }

    fn pipeline(&self, outfit: Outfit) -> Arc<Pipeline> {
        self.session.project.secrets.look_again();
        Pipeline::new(self.session.clone(), outfit, self.history.seen.clone(), self.cancel.clone())
    }

    fn opening(&mut self, outfit: &Outfit) -> Result<Opening, Error> {
        let session = self.session.clone();
        let limit = Limit { tokens: outfit.context_tokens / 4, ..Limit::NONE };
        let mut instructions = Instructions::new(session.project.clone(), limit);
        let (text, problems) = instructions.at_start();
        self.history.instructions.get_or_insert(instructions);
        if let Some(opening) = session.shared.store.opening(session.id)? {
            return Ok(opening);
        }
        let system = prompt::system_prompt(&session, &outfit.registry, &text);
        let opening = Opening { system, tools: outfit.registry.specs() };
        session.shared.store.save_opening(session.id, &opening)?;
        let told = notes::standing(&session);
        session.update(|state| state.told = told)?;
        for problem in problems {
            self.add(Record::Notice { text: problem.to_string() })?;
        }
        Ok(opening)
    }

    fn keep_partial_reply(&mut self, text: String) -> Result<(), Error> {
        if text.trim().is_empty() {
            return Ok(());
        }
        self.add(Record::Assistant(without_provider(Block::Text { text, raw: None })))
    }

    fn count(&self, client: &Client, usage: Usage) -> Result<(), Error> {
        let model = client.model();
        self.session.update(|state| {
            let meter = &mut state.meter;
            (meter.context_used, meter.context_limit) = (usage.input + usage.output, model.context);
            meter.input += usage.input;
            meter.cached += usage.cached;
            meter.output += usage.output;
            if let Some(prices) = model.prices {
                *meter.dollars.get_or_insert(0.0) += prices.dollars(usage);
            }
        })
    }
}

impl Session {
    /// The verdict on a call. Nothing runs.
    pub async fn check(self: &Arc<Self>, outfit: Outfit, tool: &str, input: &str) -> Result<Check, Error> {
        Pipeline::new(self.clone(), outfit, Arc::default(), Default::default()).check(tool, input).await
    }
}

/// A message that has no raw blocks to go back to anyone.
fn without_provider(block: Block) -> Assistant {
    Assistant {
        blocks: vec![block],
        origin: Origin { api: Api::Chat, provider: String::new(), model: String::new() },
    }
}

fn provider_error(message: &str) -> Error {
    Error::new(ErrorCode::Provider, message)
}
