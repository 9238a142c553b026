//! sed scripts, which can write files, read files and run commands.

use super::Run;
use super::options::Parsed;
use crate::shell::state::{Argument, Kind};
use crate::shell::{Act, Analyser, Step};

enum Finding<'s> {
    Writes(&'s str),
    Reads(&'s str),
    Runs,
    Invalid,
}

/// The text after a pattern's closing delimiter. Versions of sed and awk differ on whether a delimiter
/// inside `[ ]` closes it, so scripts are read both ways.
pub(super) fn after_pattern(text: &str, delimiter: char, minds_brackets: bool) -> Option<&str> {
    let mut rest = text.chars();
    loop {
        match rest.next()? {
            c if c == delimiter => return Some(rest.as_str()),
            '\n' => return None,
            '\\' => drop(rest.next()),
            '[' if minds_brackets => {
                let inside = rest.as_str();
                let inside = inside.strip_prefix('^').unwrap_or(inside);
                let mut inside = inside.strip_prefix(']').unwrap_or(inside);
                loop {
                    let (before, after) = inside.split_once(']')?;
                    inside = after;
                    if !(before.ends_with(':') && before.contains("[:")) {
                        break;
                    }
                }
                rest = inside.chars();
            }
            _ => {}
        }
    }
}

fn split_first(text: &str) -> Option<(char, &str)> {
    let mut rest = text.chars();
    Some((rest.next()?, rest.as_str()))
}

fn line(text: &str) -> (&str, &str) {
    text.split_once('\n').unwrap_or((text, ""))
}

/// `None` if the script stops making sense.
fn scan<'s>(mut rest: &'s str, minds_brackets: bool, findings: &mut Vec<Finding<'s>>) -> Option<()> {
    while let Some((c, after)) = split_first(rest) {
        rest = match c {
            _ if c.is_ascii_digit() || " \t\n;,$!~+{}IM".contains(c) => after,
            _ if "pPdDnNgGhHxlqQ=zF".contains(c) => after,
            '/' => after_pattern(after, '/', minds_brackets)?,
            '\\' => split_first(after)
                .and_then(|(delimiter, after)| after_pattern(after, delimiter, minds_brackets))?,
            's' | 'y' => {
                let (delimiter, after) =
                    split_first(after).filter(|(c, _)| c.is_ascii() && !"\\\n[]".contains(*c))?;
                let after = after_pattern(after, delimiter, minds_brackets && c == 's')?;
                // The flags `w` and `e` are found as the commands of the same name.
                after_pattern(after, delimiter, false)?
                    .trim_start_matches(|c: char| c.is_ascii_digit() || "gpiImM \t".contains(c))
            }
            ':' | 'b' | 't' | 'T' => {
                let label = after.trim_start_matches([' ', '\t']);
                let after = label.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
                Some(after).filter(|after| after.is_empty() || after.starts_with([';', '\n', ' ', '}']))?
            }
            'a' | 'i' | 'c' | '#' => line(after.strip_prefix("\\\n").filter(|_| c != '#').unwrap_or(after)).1,
            'w' | 'W' | 'r' | 'R' | 'e' => {
                let (name, after) = line(after);
                findings.push(match c {
                    'w' | 'W' => Finding::Writes(name.trim_start()),
                    'r' | 'R' => Finding::Reads(name.trim_start()),
                    _ => Finding::Runs,
                });
                after
            }
            _ => return None,
        };
    }
    Some(())
}

impl Analyser<'_> {
    pub(super) fn sed(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        let given = usize::from(!parsed.has_any(run.program, "instead")).min(parsed.operands.len());
        let (script, files) = parsed.operands.split_at(given);
        let parts: Vec<&Argument> = parsed.values("-e --expression").chain(script).collect();
        let script = parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join("\n");
        let mut findings = Vec::new();
        if scan(&script, true, &mut findings).is_none()
            || !parts.iter().all(|part| part.is_script())
            || parsed.has("-f --file")
        {
            findings.push(Finding::Invalid);
        }
        scan(&script, false, &mut findings);
        for finding in findings {
            match finding {
                Finding::Writes(name) => self.role("overwrite", &Argument::exact(name), step),
                Finding::Reads(name) if parts.iter().all(|part| part.kind == Kind::Exact) => {
                    step.act(Act::Read, name)
                }
                Finding::Runs => step.doubt("The sed script runs a command."),
                _ => step.doubt("Belay cannot follow the sed script."),
            }
        }
        let in_place = parsed.has("-iI --in-place");
        if in_place {
            step.doubt("It edits files in place.");
        }
        for file in files.iter().filter(|file| !file.is("")) {
            self.role("file", file, step);
            if in_place {
                self.role("overwrite", file, step);
            }
        }
    }
}
