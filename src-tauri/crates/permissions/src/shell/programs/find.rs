//! `find`, whose arguments are an expression.

use std::fs::FileType;
use std::rc::Rc;

use glob::{MatchOptions, Pattern};

use super::Run;
use super::printing::{all_known, names};
use super::wrappers::substitute;
use crate::shell::invoke::Invocation;
use crate::shell::names::Source;
use crate::shell::state::{Argument, Kind, Stream};
use crate::shell::sweep::{Choice, Sweep};
use crate::shell::{Act, Analyser, MAX_DEPTH, Step, globs};

enum Test {
    All(Vec<Test>),
    Any(Vec<Test>),
    Not(Box<Test>),
    Name {
        pattern: Pattern,
        whole_path: bool,
        case_sensitive: bool,
    },
    Folder(bool),
    Prune,
    /// Prints the entry, or hands it on.
    Action,
    Unknown,
}

impl Test {
    /// `None` when it may go either way. Unless `certain`, find may not come to this test at all.
    fn check(&self, path: &str, kind: FileType, certain: bool, choice: &mut Choice) -> Option<bool> {
        match self {
            Test::All(tests) | Test::Any(tests) => {
                let decisive = matches!(self, Test::Any(_));
                let mut known = true;
                for test in tests {
                    match test.check(path, kind, certain && known, choice) {
                        Some(result) if result == decisive => return Some(decisive),
                        result => known &= result.is_some(),
                    }
                }
                known.then_some(!decisive)
            }
            Test::Not(test) => test.check(path, kind, certain, choice).map(|result| !result),
            Test::Name { pattern, whole_path, case_sensitive } => {
                let text = if *whole_path { path } else { path.trim_end_matches('/').rsplit('/').next()? };
                Some(pattern.matches_with(
                    text,
                    MatchOptions { case_sensitive: *case_sensitive, ..MatchOptions::new() },
                ))
            }
            Test::Folder(true) => Some(kind.is_dir()),
            Test::Folder(false) => Some(kind.is_file()),
            Test::Prune => {
                choice.enters &= !certain;
                Some(true)
            }
            Test::Action => {
                choice.takes = true;
                None
            }
            Test::Unknown => None,
        }
    }
}

struct Reader<'r> {
    run: &'r Run<'r>,
    rest: &'r [Argument],
    doubt: Option<String>,
    max_depth: Option<usize>,
    /// Every word that was taken as a test or an action.
    seen: Vec<&'r str>,
    commands: Vec<&'r [Argument]>,
    files: Vec<(&'static str, &'r Argument)>,
}

impl<'r> Reader<'r> {
    fn eat(&mut self, words: &[&str]) -> bool {
        let found = self.rest.first().is_some_and(|first| words.iter().any(|word| first.is(word)));
        self.rest = &self.rest[usize::from(found)..];
        found
    }

    fn next(&mut self) -> Option<&'r Argument> {
        let (first, rest) = self.rest.split_first()?;
        self.rest = rest;
        if first.is_many() {
            self.doubt = Some("Belay cannot tell which arguments find gets.".into());
        }
        Some(first)
    }

    fn expression(&mut self, depth: usize) -> Test {
        let mut alternatives = Vec::new();
        let mut tests = Vec::new();
        while !(self.rest.is_empty() || (depth > 0 && self.eat(&[")"]))) {
            if self.eat(&["-o", "-or"]) {
                alternatives.push(Test::All(std::mem::take(&mut tests)));
            } else if !self.eat(&["-a", "-and"]) {
                tests.push(self.test(depth));
            }
        }
        alternatives.push(Test::All(tests));
        Test::Any(alternatives)
    }

    fn test(&mut self, depth: usize) -> Test {
        if depth < MAX_DEPTH && self.eat(&["!", "-not"]) {
            return Test::Not(Box::new(self.test(depth + 1)));
        }
        if depth < MAX_DEPTH && self.eat(&["("]) {
            return self.expression(depth + 1);
        }
        let word = self.next().and_then(Argument::known).unwrap_or("this test");
        self.seen.push(word);
        let listed = |field| self.run.program.words(field).any(|known| known == word);
        let (is_flag, reads, writes) = (listed("flags"), listed("reads"), listed("writes"));
        let value = if listed("values") || reads || writes { self.next() } else { None };
        let text = value.and_then(Argument::known);
        self.files.extend(
            value.filter(|_| reads || writes).map(|file| (if reads { "name" } else { "overwrite" }, file)),
        );
        match word {
            "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                text.and_then(globs::pattern).map_or(Test::Unknown, |pattern| Test::Name {
                    pattern,
                    whole_path: !matches!(word, "-name" | "-iname"),
                    case_sensitive: !word.starts_with("-i"),
                })
            }
            "-type" if matches!(text, Some("d" | "f")) => Test::Folder(text == Some("d")),
            "-prune" => Test::Prune,
            "-maxdepth" => {
                self.max_depth = text.and_then(|text| text.parse().ok());
                Test::All(Vec::new())
            }
            "-print" | "-print0" | "-printf" | "-ls" | "-delete" => Test::Action,
            "-exec" | "-execdir" | "-ok" | "-okdir" => {
                let ends = |at: &usize| {
                    self.rest[*at].is(";")
                        || (self.rest[*at].is("+") && *at > 0 && self.rest[at - 1].is("{}"))
                };
                let end = (0..self.rest.len()).find(ends).unwrap_or(self.rest.len());
                if word != "-exec" || self.rest[..end].iter().any(|word| word.shape().is_none()) {
                    self.doubt = Some(format!("Belay does not follow this use of find {word}."));
                }
                self.commands.push(&self.rest[..end]);
                self.rest = self.rest.get(end + 1..).unwrap_or_default();
                Test::Action
            }
            _ => {
                if !is_flag && value.is_none() {
                    self.doubt = Some(format!("Belay does not know find {word} to be read-only."));
                }
                Test::Unknown
            }
        }
    }
}

impl Analyser<'_> {
    pub(super) fn find(&mut self, run: &Run, step: &mut Step) -> Stream {
        let arguments =
            &run.arguments[usize::from(run.arguments.first().is_some_and(|first| first.is("-P")))..];
        let is_root = |word: &&Argument| !word.text.starts_with('-') && !word.is("(") && !word.is("!");
        let (roots, rest) = arguments.split_at(arguments.iter().take_while(is_root).count());
        let here = [Argument::exact(".")];
        let roots = if roots.is_empty() { &here } else { roots };
        roots.iter().for_each(|root| self.operand(Act::List, root, step));

        let (seen, commands, files) = (Vec::new(), Vec::new(), Vec::new());
        let mut reader = Reader { run, rest, doubt: None, max_depth: None, seen, commands, files };
        let test = reader.expression(0);
        let Reader { max_depth, seen, commands, files, doubt, .. } = reader;
        doubt.into_iter().for_each(|doubt| step.doubt(doubt));
        files.into_iter().for_each(|(role, file)| self.role(role, file, step));

        let has = |words: &[&str]| seen.iter().any(|word| words.contains(word));
        let prints_otherwise = has(&["-printf", "-ls"]) || !commands.is_empty();
        let has_action = prints_otherwise || has(&["-print", "-print0", "-delete"]);
        // With these, -prune has no effect, or not at every depth.
        let prunes = !has(&["-depth", "-delete", "-mindepth"]);
        let choose = move |path: &str, kind| {
            let mut choice = Choice { takes: false, enters: true };
            let result = test.check(path, kind, prunes, &mut choice);
            Choice { takes: if has_action { choice.takes } else { result != Some(false) }, ..choice }
        };
        let sweep = Sweep { max_depth, chooser: Some(Rc::new(choose)), ..Sweep::default() };
        let found =
            all_known(roots).map_or(Stream::Unknown, |roots| names(roots, Source::Swept(sweep), step));
        let items = Argument::of(if let Stream::Names(names) = &found {
            Kind::Names(names.clone())
        } else {
            Kind::Unknown
        });

        if has(&["-delete"]) || step.doubt.is_some() {
            step.allowable_exactly.append(&mut step.allowable);
        }
        if has(&["-delete"]) {
            step.doubt("It deletes files.");
            step.warnings.push("Deletes every file that it finds.".into());
            self.remove(&items, step);
        }
        for command in commands {
            let inner = run.call.wrapping(&substitute(command, "{}", &items), step);
            self.start(Invocation { exactly: true, input: Stream::Inherited, ..inner }, run.state, step);
        }
        if prints_otherwise { Stream::Unknown } else { found }
    }
}
