//! Programs that start another command.

use super::Run;
use super::options::Parsed;
use super::printing::names;
use crate::shell::environment::{PRINTS_ENVIRONMENT, looks_secret};
use crate::shell::invoke::Invocation;
use crate::shell::names::Source;
use crate::shell::state::{Argument, Kind, State, Stream};
use crate::shell::{Analyser, Step};

impl Analyser<'_> {
    /// `timeout` and `nice` add nothing to the command that they run. `sudo` and `npx` need approval themselves.
    pub(super) fn wrapper(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) -> Stream {
        let skipped = run.program.words("wraps").next().and_then(|count| count.parse().ok()).unwrap_or(0);
        let (own, command) = parsed.operands.split_at(skipped.min(parsed.operands.len()));
        if own.iter().any(|operand| operand.is_many() || operand.shape().is_none()) {
            step.doubt(format!("Belay cannot tell which command {} runs.", run.program.name));
        }
        if run.program.name == "nohup" {
            // It may write nohup.out, so the command inside is not read-only, though a rule for it holds.
            let first = self.steps.len();
            self.start(run.call.wrapping(command, step), run.state, step);
            self.steps.get_mut(first).unwrap_or(step).doubt("nohup may write to nohup.out.");
            return Stream::Unknown;
        }
        if run.program.is("transparent") {
            return self.start(run.call.wrapping(command, step), run.state, step);
        }
        step.doubt(format!("It runs a command through {}.", run.program.name));
        let settings = command.iter().take_while(|word| word.text.contains('=')).count();
        self.start(run.call.wrapping(&command[settings..], step), run.state, step);
        // Some hand one word to a shell.
        if let [script] = command
            && script.text.contains(' ')
        {
            self.watch_script(command, run.state.clone(), step);
        }
        Stream::Unknown
    }

    /// If the wrapper needs approval itself, that covers the command; and a wrapper whose options were
    /// not understood may have the command start at any word.
    pub(super) fn start(&mut self, inner: Invocation, state: &State, step: &mut Step) -> Stream {
        let state = State { folder: step.folder.clone(), lost: step.lost, ..state.clone() };
        if step.doubt.is_none() {
            return self.invoke_inner(inner, state).output;
        }
        for start in 1..inner.arguments.len().min(4) {
            step.forms.push(crate::shell::invoke::spell(&inner.arguments[start..]));
        }
        self.watching(|this| this.invoke_inner(inner, state));
        Stream::Unknown
    }

    pub(super) fn env(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        let count = parsed.operands.iter().take_while(|operand| operand.text.contains('=')).count();
        let (settings, command) = parsed.operands.split_at(count);
        if command.is_empty() {
            step.doubt(PRINTS_ENVIRONMENT);
        }
        if !parsed.options.is_empty() {
            step.doubt("It runs a command in a changed environment.");
        }
        for script in parsed.values("-S --split-string") {
            self.watch_script(&[std::slice::from_ref(script), command].concat(), run.state.clone(), step);
        }
        for folder in parsed.values("-C --chdir") {
            step.folder.push(&folder.text);
        }
        let mut inner = run.call.wrapping(command, step);
        inner.settings.extend_from_slice(settings);
        self.start(inner, run.state, step);
    }

    pub(super) fn printenv(&self, parsed: &Parsed, step: &mut Step) {
        let may_be_secret = |name: &Argument| {
            let value = self.exported(&name.text).and_then(|value| value.to_str());
            name.known().is_none_or(|name| looks_secret(name, value.unwrap_or_default()))
        };
        if parsed.operands.is_empty() || parsed.operands.iter().any(may_be_secret) {
            step.doubt(PRINTS_ENVIRONMENT);
        }
    }

    /// Only a plain `bash -c` reads its script as this analysis does, and loads no start-up file.
    pub(super) fn shell(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        let is_plain = run.program.name == "bash" && parsed.has("-c") && parsed.has_only("-ceux");
        let mut state = State { variables: Default::default(), ..run.state.clone() };
        // What was exported or assigned here may or may not reach the new shell.
        let assigned = run.call.settings.iter().filter_map(|setting| Some(setting.text.split_once('=')?.0));
        state.variables.extend(
            run.state
                .variables
                .keys()
                .map(String::as_str)
                .chain(assigned)
                .map(|name| (name.into(), Stream::Unknown)),
        );
        match (parsed.operands.split_first(), &run.call.input) {
            (Some((script, rest)), _) if parsed.has("-c") => {
                let values = rest.iter().map_while(Argument::known).map(Stream::text);
                state
                    .variables
                    .extend(values.enumerate().map(|(position, value)| (position.to_string(), value)));
                if let Some(text) = script.known().filter(|_| is_plain && step.doubt.is_none()) {
                    let first = self.steps.len();
                    self.quoted_script(text, state, &Stream::Inherited);
                    let inner = self.steps[first..].iter_mut();
                    return inner
                        .for_each(|inner| inner.allowable_exactly.extend(step.allowable.iter().cloned()));
                }
                self.watch_script(std::slice::from_ref(script), state, step);
            }
            (Some(_), _) if !parsed.has("-s") => self.mention(&parsed.operands, step),
            (_, Stream::Text(script)) => drop(self.watch_script(&[Argument::exact(&**script)], state, step)),
            _ => step.known_start = Some(String::new()),
        }
        step.doubt(format!("It runs a script with {}.", run.program.name));
    }

    pub(super) fn xargs(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        let marker = parsed.values("-I").last();
        // A later -n or -L turns -I off.
        let last = parsed
            .options
            .iter()
            .rev()
            .find(|(name, _)| matches!(name.as_str(), "-I" | "-n" | "-L" | "--max-args"));
        if marker.is_some_and(|marker| marker.known().is_none() || last.is_some_and(|(name, _)| name != "-I"))
        {
            step.doubt("Belay does not follow this use of xargs.");
        }
        let newlines = |value: &Argument| value.is("\n") || value.is("\\n");
        let is_plain = |text: &str| !text.contains(['\'', '"', '\\']) && parsed.has_only("-rnPI");
        let many = |stream| match stream {
            Stream::Names(names) => Argument::of(Kind::Names(names)),
            Stream::Revision => Argument { text: "HEAD".into(), kind: Kind::Shapes },
            _ => Argument::of(Kind::Unknown),
        };
        let mut turns = match &run.call.input {
            _ if parsed.has("-a --arg-file") || !parsed.values("-d --delimiter").all(newlines) => Vec::new(),
            Stream::Text(text) if is_plain(text) && marker.is_some() => text
                .split('\n')
                .map(|line| line.trim_start_matches([' ', '\t']))
                .filter(|line| !line.is_empty())
                .map(Argument::exact)
                .collect(),
            Stream::Text(text) if is_plain(text) => {
                let words = text.split_ascii_whitespace().map(str::to_owned).collect();
                vec![many(names(words, Source::Listed, step))]
            }
            input => vec![many(input.clone())],
        };
        if turns.is_empty() {
            turns.push(Argument::of(Kind::Unknown));
        }
        let echo = [Argument::exact("echo")];
        let command = if parsed.operands.is_empty() { &echo[..] } else { &parsed.operands };
        for items in turns {
            let command = match marker {
                Some(marker) => substitute(command, &marker.text, &items),
                None => [command, &[items]].concat(),
            };
            self.start(
                Invocation { input: Stream::Inherited, ..run.call.wrapping(&command, step) },
                run.state,
                step,
            );
        }
    }
}

/// Puts `items` where the marker stands.
pub(super) fn substitute(command: &[Argument], marker: &str, items: &Argument) -> Vec<Argument> {
    let replace = |word: &Argument| match word.text.split_once(marker) {
        _ if word.is(marker) => items.clone(),
        Some(_)
            if word.kind == Kind::Exact
                && items.kind == Kind::Exact
                && word.text.len() * items.text.len() < 10_000 =>
        {
            Argument::exact(word.text.replace(marker, &items.text))
        }
        Some(_) if word.is_many() => word.clone(),
        Some((start, _)) => Argument { text: start.into(), kind: Kind::Start },
        None => word.clone(),
    };
    command.iter().map(replace).collect()
}
