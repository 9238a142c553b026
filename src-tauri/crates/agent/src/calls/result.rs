//! Turns what a call did into the model's result and the card's outcome, and saves both.

use std::sync::Arc;

use belay_output::Secrets;
use belay_protocol::message::{Content, Image, ToolResult, ToolSpec};
use belay_protocol::{CallState, CallStatus, Detail, Error, Outcome};
use belay_store::CallFacts;
use belay_text::{estimate_tokens, shorten};
use belay_tools::{Body, Budgeted, Context, NotRun, Output, blocking, fit_message};

use serde_json::Value;

use super::pipeline::{Arrived, Executed};
use super::tracking::changes_of_subagent;
use super::{CardHandle, Pipeline};
use crate::history::History;
use crate::notes;

/// Providers charge about this much for a picture of ordinary size.
const IMAGE_TOKENS: usize = 1500;
const ERROR_CHARACTERS: usize = 2000;

pub(crate) struct Finished {
    card: CardHandle,
    call_id: String,
    context: Context,
    text: Budgeted,
    input: Option<Arc<Value>>,
    images: Vec<Image>,
    loaded: Vec<ToolSpec>,
    facts: CallFacts,
    save_error: Option<Error>,
}

impl Finished {
    pub async fn new(pipeline: &Arc<Pipeline>, call: Arrived, executed: Executed) -> Self {
        let Executed { context, output, permission, mut changes, took } = executed;
        let (status, output) = classify(output, context.cancel.is_cancelled());
        let Output { body, images, summary, detail, seen, loaded, .. } = output;
        if let Detail::Subagent { conversation, .. } = detail {
            changes = changes_of_subagent(pipeline, conversation);
        }
        let budget_context = context.clone();
        let mut text = blocking(move || Budgeted::new(body, &budget_context)).await;
        if let Some(warning) = notes::disown_tags(&text.text()) {
            text.add_footer(warning);
        }
        if let Some(changes) = changes.as_ref().filter(|changes| changes.observed && changes.total > 0) {
            let names: Vec<_> = changes.files.iter().map(|file| file.path.clone()).collect();
            text.add_footer(&format!("[Files changed: {}]", notes::some_of(&names, changes.total as usize)));
        }

        let summary = shorten(&context.secrets.mask(&summary), pipeline.outfit.budgets.summary_characters);
        let detail = match detail {
            Detail::None if !text.lines.is_empty() => Detail::Log { lines: text.lines.clone() },
            detail => masked(detail, &context.secrets),
        };
        let outcome = Outcome {
            status,
            summary,
            detail,
            millis: took.as_millis() as u32,
            tokens: 0,
            saved: None,
            changes,
            round: *pipeline.round.lock(),
        };
        let stored_seen = seen.as_ref().and_then(|seen| {
            Some(belay_store::Seen { path: seen.path.to_str()?.to_owned(), hash: seen.hash.clone() })
        });
        if let Some(seen) = seen {
            pipeline.knowledge.files.record(seen);
        }
        let names: Vec<_> = loaded.iter().map(|tool| tool.name.clone()).collect();
        pipeline.knowledge.loaded.lock().extend(names.clone());
        let Arrived { card, call_id, input } = call;
        let (tool, intent, batch) = (card.tool.clone(), card.intent.clone(), card.batch);
        let facts = CallFacts { tool, intent, batch, outcome, permission, seen: stored_seen, loaded: names };
        let mut finished =
            Self { card, call_id, context, input: input.ok(), text, images, loaded, facts, save_error: None };
        finished.save_error = finished.save(pipeline).err();
        finished
    }

    pub fn saved(mut self) -> Result<Self, Error> {
        self.save_error.take().map_or(Ok(self), Err)
    }

    fn result(&self) -> ToolResult {
        let text = self.text.text();
        let text =
            if text.trim().is_empty() && self.images.is_empty() { "(no output)".to_owned() } else { text };
        let text = (!text.trim().is_empty()).then_some(Content::Text { text });
        let content = text.into_iter().chain(self.images.iter().cloned().map(Content::Image)).collect();
        ToolResult {
            call_id: self.call_id.clone(),
            content,
            is_error: self.facts.outcome.status != CallStatus::Succeeded,
            definitions: if self.text.is_untouched() { self.loaded.clone() } else { Vec::new() },
        }
    }

    fn save(&mut self, pipeline: &Pipeline) -> Result<(), Error> {
        self.facts.outcome.tokens =
            (estimate_tokens(&self.text.text()) + self.images.len() * IMAGE_TOKENS) as u32;
        self.facts.outcome.saved = self.text.saved.clone();
        if self.text.saved.is_some() {
            // A definition that was cut is not loaded.
            let cut = std::mem::take(&mut self.facts.loaded);
            pipeline.knowledge.loaded.lock().retain(|name| !cut.contains(name));
        }
        pipeline.session.shared.store.save_call(self.card.id, &self.facts, &self.result())?;
        self.card.show(CallState::Done { outcome: Box::new(self.facts.outcome.clone()) });
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Closed {
    pub results: Vec<ToolResult>,
    /// The files that the cards name.
    pub changed: Vec<std::path::PathBuf>,
}

/// Fits a message's results into their joint budget, and adds Belay's notes to the last.
pub(crate) fn close_message(
    pipeline: &Pipeline,
    mut finished: Vec<Finished>,
    history: &mut History,
) -> Result<Closed, Error> {
    let Some(last) = finished.len().checked_sub(1) else { return Ok(Closed::default()) };
    let (session, outfit) = (&pipeline.session, &pipeline.outfit);

    let changes = finished.iter().filter_map(|call| call.facts.outcome.changes.as_ref());
    let explained: Vec<_> = changes
        .flat_map(|changes| &changes.files)
        .map(|file| session.project.path.join(&file.path))
        .collect();
    session.project.secrets.notice(&explained);
    let mut notes = notes::gather(session, history, &explained)?;
    if let Some(instructions) = &mut history.instructions {
        let seen = finished.iter().filter_map(|call| call.facts.seen.as_ref());
        notes.extend(seen.filter_map(|seen| instructions.for_file(seen.path.as_ref())));
    }

    let failed = |call: &Finished| {
        (call.facts.outcome.status != CallStatus::Succeeded)
            .then(|| format!("{} {:?}", call.card.tool, call.input))
    };
    notes.extend(pipeline.repeats.lock().observe(finished.iter().map(failed).collect()));

    let mut limit = outfit.budgets.for_message(outfit.context_tokens);
    let notes: Vec<_> = notes.iter().map(|note| notes::tagged(note)).collect();
    limit = notes.iter().fold(limit, |limit, note| limit.after(note));
    let mut results: Vec<_> = finished.iter_mut().map(|call| (&mut call.text, &call.context)).collect();
    let mut altered = fit_message(&mut results, limit);
    for note in notes {
        finished[last].text.add_footer(&note);
        altered.push(last);
    }
    altered.dedup();
    for index in altered {
        finished[index].save(pipeline)?;
    }

    let working_directory =
        Some(pipeline.host.shell().working_directory).filter(|folder| folder.to_str().is_some());
    if session.stored.lock().state.working_directory != working_directory {
        session.update(|state| state.working_directory = working_directory)?;
    }
    Ok(Closed { results: finished.iter().map(Finished::result).collect(), changed: explained })
}

fn classify(output: Option<Result<Output, NotRun>>, stopped: bool) -> (CallStatus, Output) {
    let plain = |status, summary: &str, text: String| {
        let detail = Detail::Text { text: shorten(&text, ERROR_CHARACTERS) };
        (status, Output { detail, ..Output::new(Body::Text(text), summary) })
    };
    match output {
        None => plain(
            CallStatus::Interrupted,
            "not run",
            "Interrupted: the user stopped the turn before this ran.".into(),
        ),
        Some(Ok(output)) if !output.failed => (CallStatus::Succeeded, output),
        Some(Ok(output)) => (if stopped { CallStatus::Interrupted } else { CallStatus::Failed }, output),
        Some(Err(NotRun::Invalid(error))) if stopped => plain(
            CallStatus::Interrupted,
            "interrupted",
            format!("Interrupted: the user stopped the turn. {error}"),
        ),
        Some(Err(NotRun::Invalid(error))) => plain(CallStatus::Failed, "error", error.0),
        Some(Err(NotRun::Refused { message, denial: Some(reason), .. })) => {
            let detail = Detail::Denied { reason: shorten(&reason, ERROR_CHARACTERS) };
            (CallStatus::Refused, Output { detail, ..Output::new(Body::Text(message), "denied") })
        }
        Some(Err(NotRun::Refused { message, asked, denial: None })) => {
            plain(CallStatus::Refused, if asked { "denied" } else { "refused" }, message)
        }
    }
}

fn masked(mut detail: Detail, secrets: &Secrets) -> Detail {
    let mask = |text: &mut String| *text = secrets.mask(text).into_owned();
    match &mut detail {
        Detail::Text { text } | Detail::Subagent { text, .. } | Detail::Code { text, .. } => mask(text),
        Detail::Denied { reason } => mask(reason),
        Detail::Matches { matches, .. } => {
            matches.iter_mut().filter_map(|found| found.text.as_mut()).for_each(mask)
        }
        // A log's lines come from a capture, which has masked them.
        Detail::None | Detail::Image { .. } | Detail::Log { .. } => {}
    }
    detail
}
