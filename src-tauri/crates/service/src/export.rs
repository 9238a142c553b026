//! A conversation as one Markdown file. Markup from a model, tool or file stays text in it.

use std::path::Path;
use std::sync::Arc;

use belay_protocol::{CallState, ConversationId, Entry, EntryBody};
use belay_text::harmless;
use pulldown_cmark::{Event, Parser, Tag};

use crate::{Result, Service, storage};

impl Service {
    pub fn export(self: &Arc<Self>, id: ConversationId, to: &Path) -> Result<()> {
        let session = self.conversation(id)?.session.clone();
        let mut page = session.transcript(None)?;
        let mut entries = std::mem::take(&mut page.entries);
        while let Some(first) = entries.first().filter(|_| page.more) {
            page = session.transcript(Some(first.id))?;
            entries.splice(..0, std::mem::take(&mut page.entries));
        }

        let mut parts = vec![format!("# {}", inert(&page.conversation.title))];
        for Entry { id, body } in entries {
            parts.push(match body {
                EntryBody::User { text, .. } => format!("## You\n\n{}", fenced(&text)),
                EntryBody::Text { text } => inert(&text),
                EntryBody::Compacted { summary } => format!("## Summary\n\n{}", inert(&summary)),
                EntryBody::Notice { text } => fenced(&text),
                EntryBody::Undone { report } => fenced(&format!("Undone: {}", report.undone.join(", "))),
                EntryBody::Call { card } if matches!(card.state, CallState::Done { .. }) => {
                    let view = session.model_view(id)?;
                    fenced(&format!("{} {}\n\n{}", card.tool, view.input, view.text))
                }
                EntryBody::Call { .. } | EntryBody::Thinking { .. } => continue,
            });
        }
        let saved = std::fs::write(to, harmless(&parts.join("\n\n")) + "\n");
        saved.map_err(|error| storage(format!("Cannot save {}: {error}.", to.display())))
    }
}

fn fenced(text: &str) -> String {
    let longest_run = text.split(|character| character != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{fence}\n{}\n{fence}", text.trim_end())
}

/// Markdown as it is, unless it holds HTML or an image, or would swallow what follows it.
fn inert(markdown: &str) -> String {
    let followed = format!("{markdown}\n\nend");
    let is_live = |event: &Event| {
        matches!(event, Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }))
    };
    let ends_cleanly =
        matches!(Parser::new(&followed).last(), Some(Event::End(pulldown_cmark::TagEnd::Paragraph)));
    if ends_cleanly && !Parser::new(markdown).any(|event| is_live(&event)) {
        markdown.to_owned()
    } else {
        format!("\n{}", fenced(markdown))
    }
}
