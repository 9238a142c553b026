//! awk and jq programs: they only read, unless they use one of a few constructs.

use super::Run;
use super::options::Parsed;
use super::sed::after_pattern;
use crate::shell::state::Argument;
use crate::shell::word::is_name_character;
use crate::shell::{Analyser, Step};

const AWK_REFUSED: &[&str] = &["system", "ENVIRON", "ARGV", "SYMTAB", "FUNCTAB", "extension"];
/// After these, a slash starts a pattern rather than a division.
const AWK_KEYWORDS: &[&str] = &["print", "printf", "return", "in", "else", "do", "case", "exit"];
/// With these, jq and yq read the environment or other files.
const JQ_REFUSED: &[&str] =
    &["env", "ENV", "strenv", "envsubst", "import", "include", "modulemeta", "eval", "system"];

#[derive(PartialEq)]
enum Scan {
    Reads,
    HasEffects,
    Invalid,
}

fn scan(mut rest: &str, minds_brackets: bool) -> Scan {
    let mut after_value = false;
    let mut previous = "";
    // For each open parenthesis, whether it holds the condition of a statement.
    let mut open: Vec<bool> = Vec::new();
    // How many parentheses were open where the current print statement began.
    let mut printing = None;
    let mut getting = false;
    while let Some(c) = rest.chars().next() {
        let length = match c {
            _ if is_name_character(c) => {
                rest.find(|c| !is_name_character(c) && c != '.').unwrap_or(rest.len())
            }
            '#' => rest.find('\n').unwrap_or(rest.len()),
            '/' if after_value => 1,
            '"' | '/' => match after_pattern(&rest[1..], c, minds_brackets && c == '/') {
                Some(after) => rest.len() - after.len(),
                None => return Scan::Invalid,
            },
            _ if ["||", "++", "--", "\\\n"].iter().any(|pair| rest.starts_with(pair)) => 2,
            _ => c.len_utf8(),
        };
        let (token, after) = rest.split_at(length);
        rest = after;
        // In `1print`, awk sees two words.
        let word = token.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        match word {
            " " | "\t" | "\\\n" => continue,
            _ if c == '#' => continue,
            "|" | "@" => return Scan::HasEffects,
            ">" if printing.is_some_and(|depth| open.len() <= depth) => return Scan::HasEffects,
            "<" if getting => return Scan::HasEffects,
            "print" | "printf" => printing = Some(open.len()),
            "getline" => getting = true,
            _ if !is_name_character(c) => {}
            _ if (word.len() < token.len() || word.contains('.'))
                && (word.contains("print") || word.contains("getline")) =>
            {
                return Scan::HasEffects;
            }
            _ => {}
        }
        // Versions of awk differ on what a slash means here.
        let ambiguous = matches!(previous, "++" | "--" | "length" | "getline");
        if c == '/' && ambiguous && (token.len() > 1 || rest.contains('/')) {
            return Scan::HasEffects;
        }
        if matches!(token, ";" | "}") || (token == "\n" && after_value) {
            (printing, getting) = (None, false);
        }
        after_value = match token {
            "(" => {
                open.push(matches!(previous, "if" | "while" | "for"));
                false
            }
            ")" => open.pop() == Some(false),
            "]" | "++" | "--" => true,
            _ => {
                (is_name_character(c) && !AWK_KEYWORDS.contains(&word))
                    || (token.len() > 1 && "\"/".contains(c))
                    || c == '.'
            }
        };
        previous = token;
    }
    Scan::Reads
}

fn awk_only_reads(program: &str) -> bool {
    let calls = |name: &&str| {
        program.match_indices(name).any(|(at, _)| {
            let after = program[at + name.len()..].trim_start_matches([' ', '\t', '\\', '\n']);
            after.starts_with('(') || name.starts_with(char::is_uppercase)
        })
    };
    !AWK_REFUSED.iter().any(calls)
        && scan(program, true) == Scan::Reads
        && scan(program, false) != Scan::HasEffects
}

/// A word after a dot is a key, and one between quotes is most likely text.
fn jq_only_reads(filter: &str) -> bool {
    let mut start = 0;
    filter.split(|c| !is_name_character(c)).all(|word| {
        let at = filter[start..].find(word).map_or(start, |at| start + at);
        start = at + word.len();
        let (before, after) = (&filter[..at], &filter[start..]);
        let is_key = before.ends_with('.') && !before.ends_with("..")
            || (before.ends_with('"') && after.starts_with('"'));
        is_key || !(JQ_REFUSED.contains(&word) || word.starts_with("load") || word.ends_with("load"))
    })
}

impl Analyser<'_> {
    pub(super) fn awk(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        let script = parsed.operands.first().filter(|script| script.is_script());
        if !script.and_then(Argument::shape).is_some_and(awk_only_reads) {
            step.doubt("The awk program may write files, run commands or read more than it is given.");
        }
        if parsed
            .values("-v --assign")
            .chain(parsed.operands.iter().skip(1))
            .any(|word| word.text.starts_with("ARG"))
        {
            step.doubt("It changes which files awk reads.");
        }
        self.operands(run, parsed, step);
    }

    pub(super) fn jq(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        let is_yq = run.program.name == "yq";
        let verbs = usize::from(
            is_yq && parsed.operands.first().is_some_and(|first| first.is("e") || first.is("eval")),
        );
        let Some((filter, files)) = parsed.operands[verbs..].split_first() else { return };
        if !filter.is_script() || !jq_only_reads(&filter.text) {
            step.doubt(format!("The {} filter may read the environment or other files.", run.program.name));
        }
        // yq takes a file's name in place of the filter.
        if is_yq && step.folder.join(&filter.text).is_file() {
            self.role("file", filter, step);
        }
        for file in parsed.values("--slurpfile --rawfile").chain(files) {
            self.role(if parsed.has("-i --inplace") { "overwrite" } else { "file" }, file, step);
        }
    }
}
