//! What a program prints, where that is known well enough to follow it into a pipe or a substitution.

use std::path::Path;
use std::rc::Rc;

use super::Run;
use super::options::Parsed;
use crate::shell::names::{Names, Source};
use crate::shell::state::{Argument, Stream};
use crate::shell::sweep::Sweep;
use crate::shell::{MAX_TURNS, Step};

pub(super) fn names(roots: Vec<String>, source: Source, step: &Step) -> Stream {
    Stream::Names(Rc::new(Names { folder: step.folder.clone(), roots, source }))
}

pub(super) fn all_known(arguments: &[Argument]) -> Option<Vec<String>> {
    arguments.iter().map(|argument| argument.known().map(str::to_owned)).collect()
}

/// For the programs that take any arguments.
pub(super) fn plain_output(run: &Run, step: &mut Step) -> Stream {
    let words = all_known(run.arguments);
    let words: Option<Vec<&str>> = words.as_ref().map(|words| words.iter().map(String::as_str).collect());
    let plain = |text: &&str| !text.starts_with('-') && !text.contains('\\');
    match (run.code(), words.as_deref()) {
        ("echo", Some(words)) if words.iter().all(plain) => Stream::text(&format!("{}\n", words.join(" "))),
        ("printf", _) => {
            // `-v` and `%n` set variables.
            let format = run.arguments.iter().find(|argument| !argument.is("--")).and_then(Argument::shape);
            let converts_n = |rest: &str| {
                rest.trim_start_matches(|c: char| !c.is_alphabetic() || "hjlLtz".contains(c)).starts_with('n')
            };
            let sets = |format: &str| {
                format.starts_with("-v") || format.replace("%%", "").split('%').skip(1).any(converts_n)
            };
            if format.is_none_or(sets) {
                step.doubt("This printf may set a variable.");
            }
            Stream::Unknown
        }
        ("basename", Some([path])) if plain(path) && !path.ends_with('.') => {
            Path::new(path).file_name().map_or(Stream::Unknown, |name| Stream::text(&name.to_string_lossy()))
        }
        ("dirname", Some([path])) if plain(path) && !path.ends_with('/') && !path.contains("//") => {
            Stream::text(
                path.rsplit_once('/').map_or(".", |(folder, _)| if folder.is_empty() { "/" } else { folder }),
            )
        }
        ("seq", Some(words)) if words.iter().all(|word| word.parse::<u64>().is_ok()) => Stream::Numbers,
        _ => Stream::Unknown,
    }
}

pub(super) fn output(run: &Run, parsed: &Parsed, step: &mut Step) -> Stream {
    match (run.code(), parsed.operands.as_slice()) {
        ("wc", []) if parsed.options.len() == 1 && parsed.has_only("-lwcm") => Stream::Numbers,
        ("cut", []) if run.call.input == Stream::NumberedLines && parsed.options.len() == 2 => {
            let is = |option, value| parsed.values(option).any(|given| given.is(value));
            if is("-d", ":") && is("-f", "1") { Stream::Numbers } else { Stream::Unknown }
        }
        ("ls", [folder])
            if parsed.has_only("-1")
                && folder.known().is_some_and(|name| step.folder.join(name).is_dir()) =>
        {
            listing(&step.folder.join(&folder.text)).unwrap_or(Stream::Unknown)
        }
        ("tar", _) if !run.arguments.first().is_some_and(|first| first.text.starts_with('-')) => {
            step.doubt("Belay does not follow this use of tar.");
            Stream::Unknown
        }
        ("date", [format]) if format.is("+%s") => Stream::Numbers,
        ("date", [time]) if !time.text.starts_with('+') => {
            step.doubt("It sets the clock.");
            Stream::Unknown
        }
        ("tar", _) if parsed.values("-f --file").any(|archive| archive.text.contains(':')) => {
            step.doubt("tar takes a name with a colon for a file on another machine.");
            Stream::Unknown
        }
        ("ls", operands) if parsed.has_only("-1trSd") => match all_known(operands) {
            Some(roots) if roots.is_empty() && !parsed.has("-d") => {
                let sweep = Sweep { skips_hidden: true, max_depth: Some(1), ..Sweep::default() };
                names(vec![String::new()], Source::Swept(sweep), step)
            }
            Some(roots) if parsed.has("-d") || !roots.iter().any(|root| step.folder.join(root).is_dir()) => {
                names(roots, Source::Listed, step)
            }
            _ => Stream::Unknown,
        },
        (_, [])
            if run.program.name == "cat"
                && parsed.options.is_empty()
                && run.call.input != Stream::Inherited =>
        {
            run.call.input.clone()
        }
        (_, []) => filtered(run, parsed),
        _ => Stream::Unknown,
    }
}

/// What `ls` prints for a small folder.
fn listing(folder: &Path) -> Option<Stream> {
    let entries = std::fs::read_dir(folder).ok()?.take(MAX_TURNS + 1);
    let mut lines = entries
        .map(|entry| Some(entry.ok()?.file_name().into_string().ok()? + "\n"))
        .collect::<Option<Vec<_>>>()?;
    let is_whole = lines.len() <= MAX_TURNS;
    lines.retain(|line| !line.starts_with('.'));
    lines.sort();
    is_whole.then(|| Stream::text(&lines.concat()))
}

/// Some lines of the input, whole.
pub(super) fn filtered(run: &Run, parsed: &Parsed) -> Stream {
    match (&run.call.input, run.program.lines("filters").next()) {
        (
            input @ (Stream::Names(_) | Stream::Numbers | Stream::NumberedLines | Stream::Revision),
            Some(list),
        ) if parsed.has_only(list) => input.clone(),
        _ => Stream::Unknown,
    }
}
