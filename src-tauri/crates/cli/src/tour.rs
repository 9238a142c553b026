//! `belay tour`: the window's tour, with its dialogs as questions in the terminal.

use std::io::IsTerminal;
use std::process::ExitCode;
use std::sync::Arc;

use belay_protocol::{
    Answer, CallState, Card, ChangeSource, Entry, EntryBody, EntryId, Error, Event, Mode, Preview, Prompt,
    Reply, Request, RowKind,
};
use belay_service::{Events, Service};

use crate::printer::Printer;
use crate::run::Turn;
use crate::terminal::write_line;

pub async fn play(service: &Arc<Service>, events: &mut Events) -> Result<ExitCode, Error> {
    let tour = service.open_tour().await?;
    let project = tour.opened.project;
    write_line(&format!(
        "A tour with a scripted model, on a scratch project in {}\n\n> {}\n\n",
        project.path, tour.prompt
    ));
    let conversation = service.new_conversation(&project.path, Mode::Ask)?.id;
    service.send(conversation, tour.prompt, None).await?;

    let (mut turn, mut printer) = (Turn::new(events, conversation), Printer::new());
    while let Some(numbered) = turn.next().await {
        printer.show(&numbered.event);
        if let Event::Entry { entry: Entry { id, body: EntryBody::Call { card } } } = numbered.event
            && let Card { state: CallState::Asking { prompt }, .. } = card
        {
            printer.end_text();
            show_prompt(service, id, *prompt).await?;
            service.handle(Request::Answer { calls: vec![id], answer: read_answer().await }).await?;
        }
    }
    printer.end_text();
    turn.result()
}

async fn show_prompt(service: &Arc<Service>, call: EntryId, prompt: Prompt) -> Result<(), Error> {
    write_line(&format!("\n? {} {}", prompt.question, prompt.reason));
    match prompt.preview {
        Preview::Text { text } => write_line(&format!("    {text}")),
        Preview::Command { pieces, .. } => {
            write_line(&format!("    $ {}", String::from_iter(pieces.into_iter().map(|piece| piece.text))));
        }
        Preview::Change { file } => {
            write_line(&format!("    {}", file.path));
            let request = Request::ReadDiff {
                source: ChangeSource::Pending { call },
                path: file.path,
                first_row: 0,
                count: 200,
            };
            let Reply::ReadDiff(page) = service.handle(request).await? else { return Ok(()) };
            for row in page.rows {
                let sign = match row.kind {
                    RowKind::Context => ' ',
                    RowKind::Added => '+',
                    RowKind::Removed => '-',
                };
                write_line(&format!(
                    "    {sign} {}",
                    String::from_iter(row.spans.into_iter().map(|span| span.text))
                ));
            }
        }
    }
    Ok(())
}

async fn read_answer() -> Answer {
    if !std::io::stdin().is_terminal() {
        write_line("  Allowed once by the tour, as there is no keyboard.\n\n");
        return Answer::Once;
    }
    crate::terminal::write("  Allow once? [Y/n] ");
    let typed = tokio::task::spawn_blocking(|| std::io::stdin().lines().next()).await;
    match typed {
        Ok(Some(Ok(line))) if matches!(line.trim().to_lowercase().as_str(), "" | "y" | "yes") => Answer::Once,
        _ => Answer::Deny { reason: String::new() },
    }
}
