//! Applies what the table says about a program. The few programs that have a language of their own, or
//! start others, have code beside it.

mod awk;
mod changes;
mod find;
mod git;
mod options;
mod printing;
mod search;
mod sed;
mod table;
mod tracked;
mod wrappers;

pub(super) use table::{Program, lookup};

use super::invoke::Invocation;
use super::state::{Argument, Kind, State, Stream};
use super::sweep::{Purpose, Sweep};
use super::{Act, Analyser, Step};
use options::Parsed;

/// One run of a program that is in the table.
struct Run<'r> {
    program: &'static Program,
    call: &'r Invocation,
    state: &'r State,
    /// Those after the program's name and its subcommands.
    arguments: &'r [Argument],
}

impl Run<'_> {
    fn code(&self) -> &'static str {
        self.program.words("code").next().unwrap_or_default()
    }
}

impl Analyser<'_> {
    /// Returns what it prints.
    pub(super) fn program(
        &mut self,
        program: &'static Program,
        call: &Invocation,
        state: &State,
        step: &mut Step,
    ) -> Stream {
        let mut arguments = call.arguments[1..].to_vec();
        // `tar tzf x` is `tar -tzf x`.
        if let Some(first) = arguments.first_mut().filter(|first| {
            program.name == "tar" && first.text.ends_with('f') && !first.text.starts_with('-')
        }) {
            first.text.insert(0, '-');
        }
        self.run(&Run { program, call, state, arguments: &arguments }, step)
    }

    fn run(&mut self, run: &Run, step: &mut Step) -> Stream {
        let program = run.program;
        if self.is_query(run, step) {
            return Stream::Unknown;
        }
        if program.is("harmless") {
            return printing::plain_output(run, step);
        }
        if run.code() == "find" {
            return self.find(run, step);
        }
        let earlier_doubt = step.doubt.clone();
        let parsed = options::parse(program, run.arguments, step);
        let may_name_options = |word: &Argument| word.known().is_none_or(|text| text.starts_with('@'));
        if program.is("at-files") && run.arguments.iter().any(may_name_options) {
            step.doubt(format!("{} may take more arguments from a file.", program.name));
        }
        if program.name == "git" {
            self.git_options(&parsed, step);
        }
        if program.is("subcommands")
            && let Some((first, arguments)) = parsed.operands.split_first()
        {
            let name = format!("{} {}", program.name, first.text);
            step.add_form(program.name, &parsed.operands);
            if let Some(program) = first.known().and(lookup(&name)) {
                return self.run(&Run { program, arguments, ..*run }, step);
            }
            step.doubt(format!("It runs {name}, which Belay does not know to be read-only."));
        }
        let lacks = |field| program.lines(field).next().is_some() && !parsed.has_any(program, field);
        if program.is("changes") || lacks("needs") || (lacks("listing") && !parsed.operands.is_empty()) {
            let effect = if program.is("network") { "uses the network" } else { "can change things" };
            step.doubt = earlier_doubt.or(Some(format!("It runs {}, which {effect}.", program.name)));
            step.reaches_network |= program.is("network");
            if program.lines("operands").next().is_none() && run.code().is_empty() {
                self.mention(run.arguments, step);
            }
        }
        warn(program, &parsed, step);
        step.links |= makes_hard_links(run, &parsed);
        step.adjust_suggestion(program, run.arguments);
        for (name, value) in &parsed.options {
            match value {
                Some(value) if program.lists("reads", name) && !value.is("-") => {
                    self.operand(Act::Read, value, step)
                }
                Some(value) if program.lists("writes", name) => self.role("overwrite", value, step),
                _ => {}
            }
        }
        match run.code() {
            "git" => return self.git(run, &parsed, step),
            "grep" | "rg" => return self.grep(run, &parsed, step),
            "fd" => return self.fd(run, &parsed, step),
            "printenv" => self.printenv(&parsed, step),
            "xargs" => self.xargs(run, &parsed, step),
            "env" => self.env(run, &parsed, step),
            "shell" => self.shell(run, &parsed, step),
            "sed" => self.sed(run, &parsed, step),
            "awk" => self.awk(run, &parsed, step),
            "jq" => self.jq(run, &parsed, step),
            "copy" => self.copy(run, &parsed, step),
            "dd" | "perl" => self.in_place(run, &parsed, step),
            _ if program.lines("wraps").next().is_some() => return self.wrapper(run, &parsed, step),
            _ => self.operands(run, &parsed, step),
        }
        printing::output(run, &parsed, step)
    }

    /// `--version` and the other whole argument lists that the table vouches for.
    fn is_query(&self, run: &Run, step: &mut Step) -> bool {
        let program = run.program;
        let known = run.arguments.iter().map(Argument::known).collect::<Option<Vec<_>>>();
        let Some(words) = known.filter(|words| words.len() <= 3 && !words.is_empty()) else { return false };
        let is_whole = !program.name.contains(' ') && !program.is("project-code") && !program.is("harmless");
        let asks_help = words == ["--help"] && !program.is("toolchain");
        let mut forms = program.lines("exactly").flat_map(|line| line.split(" | "));
        let is_query = (is_whole && (words == ["--version"] || asks_help))
            || forms.any(|form| form.split(' ').eq(words.iter().copied()));
        if is_query && program.is("toolchain") && !self.policy.trusted {
            step.doubt(format!(
                "The folder is not trusted, and its files can choose what {} runs.",
                program.name
            ));
        }
        is_query
    }

    /// Gives each operand the role that the table has for its position.
    fn operands(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        let program = run.program;
        let roles: Vec<&str> =
            program.words("operands").skip(usize::from(parsed.has_any(program, "instead"))).collect();
        if program.is("here") && parsed.operands.is_empty() {
            step.act(Act::List, ".");
        }
        for (position, operand) in parsed.operands.iter().enumerate() {
            let repeated = roles
                .last()
                .filter(|_| position + 1 >= roles.len())
                .and_then(|role| role.strip_suffix("..."));
            if repeated.is_none() && operand.is_many() {
                step.doubt_arguments(program.name);
            }
            match repeated.or(roles.get(position).copied()) {
                Some("tree") if !parsed.has("-r --recursive") => self.compared(operand, step),
                Some("overwrite") if parsed.has("-a --append") => self.role("write", operand, step),
                Some(role) => self.role(role, operand, step),
                None => {
                    step.doubt(format!("Belay does not know this use of {} to be read-only.", program.name))
                }
            }
        }
        changes::warn_of_removal(program, parsed, step);
    }

    /// Without `-r`, `diff` reads the files directly inside a folder.
    fn compared(&mut self, operand: &Argument, step: &mut Step) {
        self.search_operand(
            operand,
            &Sweep { follows_links: true, max_depth: Some(1), ..Sweep::default() },
            step,
        );
    }

    fn role(&mut self, role: &str, operand: &Argument, step: &mut Step) {
        // Even as mere text, a file's name could pass for an option.
        if let ("text", Kind::Names(names)) = (role, &operand.kind) {
            self.look_up(names, Purpose::HandOn, step);
        }
        match (role, operand.known()) {
            ("text", _) | ("file" | "tree", Some("-")) => {}
            ("name", _) => self.operand(Act::List, operand, step),
            ("file", _) => self.operand(Act::Read, operand, step),
            ("tree", _) => {
                self.search_operand(operand, &Sweep { follows_links: true, ..Sweep::default() }, step)
            }
            ("remove", _) => self.remove(operand, step),
            (_, name) => {
                if name.is_none_or(|name| !matches!(name, "/dev/null" | "/dev/stdout" | "/dev/stderr")) {
                    step.doubt(format!("It writes to {}.", name.unwrap_or("files")));
                }
                match name {
                    Some(name) if role == "overwrite" => step.overwrite(name),
                    _ => self.operand(Act::Write, operand, step),
                }
            }
        }
    }
}

/// A `links` line with no options holds for every run.
fn makes_hard_links(run: &Run, parsed: &Parsed) -> bool {
    let has_unknown = || run.arguments.iter().any(|argument| argument.kind == Kind::Unknown);
    run.program.lines("links").any(|options| options.is_empty() || parsed.has(options) || has_unknown())
}

/// A line reads `-f --force = What is lost.`, or `= What is lost.` when it always holds.
fn warn(program: &Program, parsed: &Parsed, step: &mut Step) {
    for (triggers, warning) in program.lines("warn").filter_map(|line| line.split_once("= ")) {
        let names_operand = |trigger: &str| {
            parsed.operands.iter().any(|operand| crate::pattern::wildcard(trigger, &operand.text))
        };
        let by_word = |trigger| names_operand(trigger) || (trigger == "--" && parsed.before_dashes.is_some());
        if step.doubt.is_some()
            && (triggers.is_empty() || parsed.has(triggers) || triggers.split_whitespace().any(by_word))
        {
            step.warnings.push(warning.into());
        }
    }
}
