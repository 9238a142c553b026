//! `ToolSearch`: gives the model the definitions of tools that it knows only by name.

mod announcement;
mod query;
mod ranking;
#[cfg(test)]
mod tests;
mod words;

use belay_permissions::Effect;
use belay_protocol::message::ToolSpec;
use belay_protocol::{Detail, Intent};
use belay_text::{Limit, count_of, shorten};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Body, Context, DISPATCHER, DeferredTool, Offer, Output, SEARCH_TOOL, Tool, ToolError, blocking,
    generic_intent,
};

const BEST_MATCHES: usize = 5;
const QUERY_CHARACTERS: usize = 4000;
const REMARK_CHARACTERS: usize = 300;

pub(crate) struct ToolSearch;

#[derive(Clone, Deserialize, JsonSchema)]
pub(crate) struct Input {
    /// Exact names, comma-separated, or keywords for the best five
    query: String,
}

impl Tool for ToolSearch {
    type Input = Input;
    const NAME: &'static str = SEARCH_TOOL;
    const SAFETY: &'static str = "Looks up tool definitions";

    fn description(&self, offer: &Offer) -> String {
        let purpose = "Loads the definitions of further tools, so that you can call them.";
        format!("{purpose}\n{}", announcement::announce(&offer.deferred))
    }

    fn intent(&self, input: &Value) -> Intent {
        let query = generic_intent(input).target;
        Intent { target: query.trim_start_matches("select:").to_owned(), ..Intent::default() }
    }

    fn validate(&self, input: &Input) -> Result<(), ToolError> {
        match input.query.trim().chars().count() {
            0 => Err("The query is empty. Give a tool's name, or a few words for what it should do.".into()),
            1..=QUERY_CHARACTERS => Ok(()),
            _ => Err(format!("The query is over {QUERY_CHARACTERS} characters. Use a few words.").into()),
        }
    }

    async fn effects(&self, _: &Input, _: &Context) -> Vec<Effect> {
        Vec::new()
    }

    async fn call(&self, input: Input, context: Context) -> Result<Output, ToolError> {
        Ok(blocking(move || search(input.query.trim(), &context.offer, context.limit)).await)
    }
}

impl DeferredTool {
    /// `mcp__github__` and `create_issue`. A built-in has no prefix.
    fn prefix_and_name(&self) -> (&str, &str) {
        let name = self.spec.name.as_str();
        let own = self.server.as_ref().and_then(|_| Some(name.strip_prefix("mcp__")?.split_once("__")?.1));
        name.split_at(name.len() - own.unwrap_or(name).len())
    }

    fn is_named(&self, name: &str) -> bool {
        self.spec.name.eq_ignore_ascii_case(name) || self.prefix_and_name().1.eq_ignore_ascii_case(name)
    }
}

fn search(query: &str, offer: &Offer, limit: Limit) -> Output {
    let Some(names) = names_in(query, offer) else {
        let found = ranking::rank(query, &offer.deferred).into_iter().take(BEST_MATCHES).collect();
        return deliver(found, Vec::new(), offer, limit);
    };
    let (mut found, mut unknown, mut present) = (Vec::<&DeferredTool>::new(), Vec::new(), Vec::new());
    for name in names {
        let named: Vec<_> = offer.deferred.iter().filter(|tool| tool.is_named(name)).collect();
        if offer.has_tool(name) {
            present.push(name);
        } else if named.is_empty() {
            unknown.push(name);
        }
        for tool in named {
            if !found.iter().any(|known| known.spec.name == tool.spec.name) {
                found.push(tool);
            }
        }
    }
    let remarks = [remark("Already in your tool list", &present), remark("No tool is named", &unknown)];
    deliver(found, remarks.into_iter().flatten().collect(), offer, limit)
}

/// The names that a query lists, unless it is keywords. A bare `fetch` is a keyword even where a
/// server has a tool of that name.
fn names_in<'a>(query: &'a str, offer: &Offer) -> Option<Vec<&'a str>> {
    let selected = query.strip_prefix("select:");
    let is_separator = |character: char| character.is_whitespace() || ",，\"'`".contains(character);
    let names: Vec<_> =
        selected.unwrap_or(query).split(is_separator).filter(|name| !name.is_empty()).collect();
    let exists = |name: &&str| offer.has_tool(name) || offer.deferred.iter().any(|tool| tool.is_named(name));
    let is_name = |name: &&str| {
        name.contains('_') || (exists(name) && name.contains(|c: char| c == '-' || c.is_uppercase()))
    };
    let is_list = || names.iter().all(is_name) && names.iter().any(exists);
    let lists_words = || query.contains(',') && names.iter().all(exists);
    (selected.is_some() || is_list() || lists_words()).then_some(names)
}

fn remark(what: &str, names: &[&str]) -> Option<String> {
    (!names.is_empty()).then(|| format!("{what}: {}.", shorten(&names.join(", "), REMARK_CHARACTERS)))
}

/// Only whole definitions go out, so that the budget never has to cut one.
fn deliver(found: Vec<&DeferredTool>, mut remarks: Vec<String>, offer: &Offer, limit: Limit) -> Output {
    let how_to_call = format!(r#"Call them through {DISPATCHER}, as {{"name": …, "input": {{…}}}}."#);
    let left_out = |names: &[&str]| {
        remark("Not loaded, as they did not fit in this result (ask for one at a time, by name)", names)
    };
    let all_names: Vec<_> = found.iter().map(|tool| tool.spec.name.as_str()).collect();
    let most_remarks = remarks.iter().cloned().chain(left_out(&all_names)).chain([how_to_call.clone()]);
    let mut room = most_remarks.fold(limit, |room, remark| room.after(&remark).after("\n"));

    let (mut text, mut loaded, mut too_large) = (String::new(), Vec::new(), Vec::new());
    for DeferredTool { spec, .. } in &found {
        let ToolSpec { name, description, schema } = spec;
        let line = format!("{}\n", json!({"name": name, "description": description, "input_schema": schema}));
        if room.holds(&line) {
            room = room.after(&line);
            text += &line;
            loaded.push(spec.clone());
        } else {
            too_large.push(name.as_str());
        }
    }

    remarks.extend(match (found.len(), too_large.as_slice()) {
        (0, _) if offer.deferred.is_empty() => Some("There are no further tools at present.".to_owned()),
        (0, _) => Some(format!(
            "Nothing was loaded. Try other words for the action and its object, in the tools' own language, a \
             server's name, or a name from {SEARCH_TOOL}'s description."
        )),
        (1, [name]) => Some(format!("{name} cannot be used: its definition is larger than a result may be.")),
        (_, names) => left_out(names),
    });
    remarks.extend((!loaded.is_empty()).then_some(how_to_call));
    let names: Vec<_> = loaded.iter().map(|spec| spec.name.as_str()).collect();
    let detail = Detail::Text { text: if names.is_empty() { remarks.join("\n") } else { names.join("\n") } };
    let summary = format!("loaded {}", count_of(loaded.len() as u64, "tool", "tools"));
    Output { detail, loaded, ..Output::new(Body::Ordered(text + &remarks.join("\n")), summary) }
}
