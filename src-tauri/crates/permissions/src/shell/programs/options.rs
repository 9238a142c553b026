//! Sorts a program's arguments into options and operands, as `getopt_long` does.

use super::table::{Program, holds};
use crate::shell::Step;
use crate::shell::state::{Argument, Kind};

#[derive(Default)]
pub(super) struct Parsed {
    pub options: Vec<(String, Option<Argument>)>,
    pub operands: Vec<Argument>,
    /// How many operands came before `--`.
    pub before_dashes: Option<usize>,
}

impl Parsed {
    /// `list` is written as in the table: `-rR --recursive`.
    pub fn has(&self, list: &str) -> bool {
        self.options.iter().any(|(name, _)| holds(list, name))
    }

    pub fn has_any(&self, program: &Program, field: &str) -> bool {
        program.lines(field).any(|list| self.has(list))
    }

    pub fn has_only(&self, list: &str) -> bool {
        self.options.iter().all(|(name, _)| holds(list, name))
    }

    pub fn values<'p>(&'p self, list: &'p str) -> impl Iterator<Item = &'p Argument> {
        self.options.iter().filter(move |(name, _)| holds(list, name)).flat_map(|(_, value)| value)
    }
}

pub(super) fn parse(program: &Program, arguments: &[Argument], step: &mut Step) -> Parsed {
    let in_order =
        program.is("ordered") || program.is("subcommands") || program.lines("wraps").next().is_some();
    let mut parsed = Parsed::default();
    let mut rest = arguments.iter();
    while let Some(argument) = rest.next() {
        let text = argument.text.as_str();
        let is_option = text.starts_with('-') && text.len() > 1;
        let has_name = text.starts_with("--") && text.contains('=');
        if argument.kind == Kind::Unknown
            || (argument.kind == Kind::Start && (text.is_empty() || text.starts_with('-')) && !has_name)
        {
            step.doubt_arguments(program.name);
        }
        if argument.is("--") {
            parsed.before_dashes = Some(parsed.operands.len());
            parsed.operands.extend(rest.by_ref().cloned());
        } else if !is_option {
            parsed.operands.push(argument.clone());
            if in_order {
                parsed.operands.extend(rest.by_ref().cloned());
            }
        } else if !(program.is("numbered") && text[1..].bytes().all(|byte| byte.is_ascii_digit())) {
            option(program, argument, &mut rest, &mut parsed, step);
        }
    }
    parsed
}

/// Takes one long option or one cluster of short ones, with the values that go with it.
fn option(
    program: &Program,
    argument: &Argument,
    rest: &mut std::slice::Iter<Argument>,
    parsed: &mut Parsed,
    step: &mut Step,
) {
    let text = argument.text.as_str();
    let candidates: Vec<(String, Option<&str>)> = match text.split_once('=') {
        Some((name, value)) if text.starts_with("--") => vec![(name.into(), Some(value))],
        None if text.starts_with("--") => vec![(text.into(), None)],
        _ => {
            let attached = |at: usize| Some(&text[at..]).filter(|value| !value.is_empty());
            text.char_indices()
                .skip(1)
                .map(|(at, c)| (format!("-{c}"), attached(at + c.len_utf8())))
                .collect()
        }
    };
    for (name, attached) in candidates {
        let listed = |field| program.lists(field, &name);
        let attached = attached.map(|text| Argument { text: text.into(), kind: argument.kind.clone() });
        if program.is("unclustered") && !text.starts_with("--") && text.len() > 2 {
            let is_number = text.bytes().skip(2).all(|byte| byte.is_ascii_digit());
            if !is_number && text.chars().skip(1).any(|letter| program.lists("values", &format!("-{letter}")))
            {
                step.doubt(format!("{} may read {text} otherwise than Belay does.", program.name));
            }
        }
        if listed("runs") {
            step.doubt(format!("With {name}, {} runs another program.", program.name));
        }
        // A revision's stand-in must not pass for letters.
        if argument.kind == Kind::Shape && name.contains(|c| "HEAD".contains(c)) && text.contains("HEAD") {
            step.doubt(format!("Belay cannot tell which options {} gets.", program.name));
        }
        if ["values", "reads", "writes", "pairs"].into_iter().any(listed) {
            let mut next = || {
                let value = rest.next().cloned();
                if value.as_ref().is_some_and(Argument::is_many) {
                    step.doubt_arguments(program.name);
                }
                value
            };
            let value = attached.or_else(&mut next);
            let value = if listed("pairs") { next() } else { value };
            return parsed.options.push((name, value));
        }
        if listed("optional") {
            return parsed.options.push((name, attached));
        }
        let is_digit =
            program.is("numbered") && name.ends_with(|c: char| c.is_ascii_digit()) && name.len() == 2;
        if !listed("flags") && !is_digit {
            step.doubt(format!("Belay does not know {} {name} to be read-only.", program.name));
        }
        parsed.options.push((name, None));
    }
}
