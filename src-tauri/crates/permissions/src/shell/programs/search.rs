//! grep, ripgrep and fd: which files they come to.

use std::rc::Rc;

use super::options::Parsed;
use super::printing::{all_known, filtered, names};
use super::wrappers::substitute;
use super::{Run, table};
use crate::shell::invoke::Invocation;
use crate::shell::names::Source;
use crate::shell::state::{Argument, Kind, Stream};
use crate::shell::sweep::{Choice, Purpose, Sweep};
use crate::shell::{Act, Analyser, Step, globs};

impl Analyser<'_> {
    pub(super) fn grep(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) -> Stream {
        let program = run.program;
        let patterns = usize::from(!parsed.has_any(program, "instead")).min(parsed.operands.len());
        let (pattern, files) = parsed.operands.split_at(patterns);
        if pattern.iter().any(Argument::is_many) {
            step.doubt_arguments(program.name);
        }
        let reads_input =
            files.is_empty() && run.call.input != Stream::Inherited && !parsed.has("-f --file --files");
        let sweep = match run.code() {
            "rg" if reads_input && program.name == "rg" => None,
            "rg" => Some(self.ripgrep_sweep(run, parsed)),
            _ => parsed
                .has("-rRd --recursive --dereference-recursive --directories")
                .then(|| grep_sweep(parsed)),
        };
        // A list of names may turn out empty.
        let searches_here = files.iter().all(|file| matches!(file.kind, Kind::Names(_)));
        let here = searches_here.then(|| Argument::exact(""));
        match &sweep {
            None => files.iter().for_each(|file| self.role("file", file, step)),
            Some(_) if parsed.has("--files") => {
                files.iter().chain(&here).for_each(|file| self.operand(Act::List, file, step))
            }
            Some(sweep) => files.iter().chain(&here).for_each(|file| self.search_operand(file, sweep, step)),
        }
        let only_names =
            parsed.has_any(program, "names") && !parsed.has("-c --count --json --stats --color --colour");
        match (sweep, files) {
            (None, []) if parsed.has("-c") && !parsed.has("-H") => Stream::Numbers,
            (None, [file]) if parsed.has("-c") && !parsed.has("-Hl") && file.known().is_some() => {
                Stream::Numbers
            }
            (None, [] | [Argument { kind: Kind::Exact, .. }])
                if parsed.has("-n") && parsed.has_only("-nEFPiemwx") =>
            {
                Stream::NumberedLines
            }
            (None, []) => filtered(run, parsed),
            (None, [Argument { kind: Kind::Names(names), .. }]) if only_names => Stream::Names(names.clone()),
            (sweep, _) => match all_known(files).filter(|_| only_names) {
                Some(mut roots) => {
                    roots.extend(here.map(|here| here.text));
                    names(roots, sweep.map_or(Source::Listed, Source::Swept), step)
                }
                None => Stream::Unknown,
            },
        }
    }

    pub(super) fn search_operand(&mut self, operand: &Argument, sweep: &Sweep, step: &mut Step) {
        match &operand.kind {
            Kind::Exact if operand.text == "-" => {}
            Kind::Exact => self.search(&operand.text, sweep, step),
            Kind::Names(names) => {
                let mut searched: Option<std::path::PathBuf> = None;
                for found in self.look_up(names, Purpose::HandOn, step) {
                    let is_new = searched.as_ref().is_none_or(|folder| !found.path.starts_with(folder));
                    if found.indirect || (found.is_folder && is_new) {
                        self.search(&found.name, sweep, step);
                        searched = Some(found.path);
                    } else if self.policy.hides(&found.path) {
                        step.acts.push((Act::Reach, found.path));
                    }
                }
            }
            _ => self.operand(Act::Read, operand, step),
        }
    }

    /// ripgrep leaves out hidden and ignored files, unless a glob or a type picks them. Other tools have
    /// other defaults, and are taken to search everything.
    fn ripgrep_sweep(&self, run: &Run, parsed: &Parsed) -> Sweep {
        let follows_links = parsed.has("-L --follow");
        let known = |list| {
            parsed.values(list).map(|value| value.known().map(str::to_owned)).collect::<Option<Vec<_>>>()
        };
        let is_plain = run.program.name == "rg" && self.exported("RIPGREP_CONFIG_PATH").is_none();
        let (Some(globs), Some(types), true) = (known("-g --glob"), known("-t --type"), is_plain) else {
            return Sweep { follows_links, ..Sweep::default() };
        };
        // Versions of ripgrep differ on which white space they drop from the end of a glob.
        if globs.iter().any(|glob| glob.ends_with(char::is_whitespace)) {
            return Sweep { follows_links, ..Sweep::default() };
        }
        // With only some of the ignore files, the others may still pick out a hidden file.
        if parsed.has("--iglob --glob-case-insensitive --type-add")
            || parsed.has("--no-ignore-vcs --no-ignore-parent --no-ignore-dot --no-require-git")
        {
            return Sweep { follows_links, ..Sweep::default() };
        }
        let unrestricted =
            parsed.options.iter().filter(|(name, _)| table::holds("-u --unrestricted", name)).count();
        // An earlier part of the command may rewrite the ignore files.
        let rewritten = self.steps.iter().flat_map(|step| &step.acts).any(|(act, _)| *act == Act::Write);
        Sweep {
            skips_hidden: unrestricted < 2 && !parsed.has("-. --hidden") && !rewritten,
            skips_ignored: unrestricted == 0 && !parsed.has("--no-ignore") && !rewritten,
            follows_links,
            max_depth: depth(parsed),
            globs,
            types,
            chooser: None,
        }
    }

    pub(super) fn fd(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) -> Stream {
        let folders = parsed.operands.get(1..).unwrap_or_default();
        let mut roots = all_known(folders).unwrap_or_default();
        if parsed.operands.iter().any(Argument::is_many) {
            step.doubt_arguments("fd");
        }
        folders.iter().for_each(|folder| self.operand(Act::List, folder, step));
        if folders.is_empty() {
            step.act(Act::List, ".");
            roots.push(String::new());
        }
        // Ignore files that are not followed here may pick out any file.
        let everything =
            parsed.has("-u --unrestricted --no-ignore-vcs") || step.folder.join(".fdignore").exists();
        let sweep = Sweep {
            skips_hidden: !everything && !parsed.has("-H --hidden"),
            skips_ignored: !everything && !parsed.has("-I --no-ignore"),
            max_depth: depth(parsed),
            ..Sweep::default()
        };
        let found = names(roots, Source::Swept(sweep), step);
        let executes = run
            .arguments
            .iter()
            .position(|word| word.known().is_some_and(|word| table::holds("-xX --exec --exec-batch", word)));
        if let Some(at) = executes {
            let command = substitute(&run.arguments[at + 1..], "{}", &Argument::of(Kind::Unknown));
            self.start(Invocation { exactly: true, ..run.call.wrapping(&command, step) }, run.state, step);
        }
        if parsed.has("-l --list-details -c --color") { Stream::Unknown } else { found }
    }
}

fn depth(parsed: &Parsed) -> Option<usize> {
    parsed.values("-d --max-depth --maxdepth").last()?.known()?.parse().ok()
}

/// The last `--include` or `--exclude` that matches decides. If none does, the first one's kind does.
fn grep_sweep(parsed: &Parsed) -> Sweep {
    let pattern =
        |value: &Argument| value.known().filter(|text| !text.contains('/')).and_then(globs::pattern);
    let filters = parsed.options.iter().filter(|(name, _)| name == "--include" || name == "--exclude");
    let filters: Option<Vec<_>> =
        filters.map(|(name, value)| Some((name == "--include", pattern(value.as_ref()?)?))).collect();
    let filters = filters.unwrap_or_default();
    let folders: Vec<_> = parsed.values("--exclude-dir").filter_map(pattern).collect();
    let choose = move |path: &str, kind: std::fs::FileType| {
        let name = path.rsplit('/').next().unwrap_or(path);
        let last_match = filters.iter().rev().find(|(_, pattern)| pattern.matches(name));
        let takes = last_match
            .map_or(filters.first().is_none_or(|(includes, _)| !includes), |(includes, _)| *includes);
        Choice {
            takes: takes && !kind.is_dir(),
            enters: !folders.iter().any(|pattern| pattern.matches(name)),
        }
    };
    Sweep {
        follows_links: parsed.has("-R --dereference-recursive"),
        chooser: Some(Rc::new(choose)),
        ..Sweep::default()
    }
}
