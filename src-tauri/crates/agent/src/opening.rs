//! What a conversation starts with, and telling the model of tools that come and go later.

use std::collections::BTreeMap;

use belay_project::Instructions;
use belay_protocol::Error;
use belay_store::{Opening, Record};
use belay_text::Limit;
use belay_tools::{Registry, SEARCH_TOOL};

use crate::calls::Pipeline;
use crate::{Claim, Outfit, notes, prompt};

impl Claim {
    pub(crate) fn opening(&mut self, pipeline: &Pipeline) -> Result<Opening, Error> {
        let (session, Outfit { registry, context_tokens, .. }) = (self.session.clone(), &pipeline.outfit);
        let stored = session.shared.store.opening(session.id)?;
        if self.history.instructions.is_some()
            && let Some(opening) = stored
        {
            return Ok(opening);
        }
        // Also for a stored opening, so that no file in it is given a second time.
        let limit = Limit { tokens: context_tokens / 4, ..Limit::NONE };
        let instructions = Instructions::new(session.project.clone(), limit);
        let (text, problems) = self.history.instructions.insert(instructions).at_start();
        if let Some(opening) = stored {
            return Ok(opening);
        }

        let mut system = prompt::system_prompt(&session, registry);
        let instructions_at = system.len();
        if !text.is_empty() {
            system += &format!("\n\n{text}");
        }
        let deferred = registry.offer().deferred.iter().map(|tool| tool.spec.clone()).collect();
        let opening = Opening { system, instructions_at, tools: registry.specs(), deferred };
        session.shared.store.save_opening(session.id, &opening)?;
        let told = notes::standing(&session);
        session.update(|state| (state.told, state.announced) = (told, pipeline.fingerprints().clone()))?;
        for problem in problems {
            self.add(Record::Notice { text: problem.to_string() })?;
        }
        Ok(opening)
    }

    /// Tells the model of each server whose tools are not as it last heard.
    pub(crate) fn announce_tools(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        let registry = &pipeline.outfit.registry;
        let now = pipeline.fingerprints();
        let announced = self.session.stored.lock().state.announced.clone();
        // A server that is down or still starting says so when one of its tools is called.
        let changed: Vec<_> =
            now.iter().filter(|(server, print)| announced.get(*server) != Some(print)).collect();
        if changed.is_empty() {
            return Ok(());
        }
        let describe = |(server, _): &(&String, _)| {
            let tools = registry.offer().deferred.iter().filter(|tool| tool.server.as_ref() == Some(server));
            let names: Vec<_> = tools.map(|tool| tool.spec.name.clone()).collect();
            format!("{server} now has {}.", notes::some_of(&names, names.len()))
        };
        let servers = changed.iter().map(describe).collect::<Vec<_>>().join(" ");
        self.add(Record::Note {
            text: format!("MCP tools may have changed; load them afresh with {SEARCH_TOOL}. {servers}"),
        })?;
        self.session.update(|state| state.announced.extend(now.clone()))
    }
}

impl Pipeline {
    /// For each server, a hash of its deferred tools.
    fn fingerprints(&self) -> &BTreeMap<String, String> {
        self.fingerprints.get_or_init(|| fingerprints(&self.outfit.registry))
    }
}

fn fingerprints(registry: &Registry) -> BTreeMap<String, String> {
    let mut hashers: BTreeMap<String, blake3::Hasher> = BTreeMap::new();
    for tool in registry.offer().deferred.iter() {
        if let Some(server) = &tool.server {
            serde_json::to_writer(hashers.entry(server.clone()).or_default(), &tool.spec).ok();
        }
    }
    hashers
        .into_iter()
        .map(|(server, hasher)| (server, hasher.finalize().to_hex()[..16].to_owned()))
        .collect()
}
