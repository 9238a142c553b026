//! Which of the files that git tracks a subcommand would show or list.

use std::path::{Path, PathBuf};

use belay_git::{Entry, Repository};

use super::Run;
use super::git::repository;
use super::options::Parsed;
use crate::paths::{resolve, slashed, tidy};
use crate::pattern::wildcard;
use crate::shell::state::Argument;
use crate::shell::sweep::Found;
use crate::shell::{Act, Analyser, Step};

const UNKNOWN_INDEX: &str = "Belay cannot tell which files git tracks here.";

/// The rest of a pathspec that leaves files out.
fn excluded(spec: &str) -> Option<&str> {
    [":!", ":^", ":(exclude)"].iter().find_map(|start| spec.strip_prefix(start))
}

/// Whether a pathspec may take in the file. With no pathspec, or one that is not understood, it may.
fn in_scope(file: &Path, specs: &[String], folder: &Path) -> bool {
    let includes = |spec: &&String| excluded(spec).is_none();
    let matches = |spec: &String| {
        let path = tidy(&folder.join(spec));
        let by_wildcard = || {
            [slashed(&path), format!("{}/*", slashed(&path))]
                .iter()
                .any(|spec| wildcard(spec, &slashed(file)))
        };
        spec.starts_with(':')
            || spec.contains(['?', '[', '\\'])
            || file.starts_with(&path)
            || (spec.contains('*') && by_wildcard())
    };
    let excludes = |spec: &String| {
        excluded(spec).is_some_and(|rest| !rest.is_empty() && file.starts_with(folder.join(rest)))
    };
    let mut included = specs.iter().filter(includes).peekable();
    (included.peek().is_none() || included.any(matches)) && !specs.iter().any(excludes)
}

impl Analyser<'_> {
    pub(super) fn git_reads(&mut self, run: &Run, parsed: &Parsed, folder: &Path, step: &mut Step) {
        let program = run.program;
        let patterns =
            usize::from(program.name == "git grep" && !parsed.has("-ef")).min(parsed.operands.len());
        let (pattern, operands) = parsed.operands.split_at(patterns);
        if pattern.iter().any(Argument::is_many) {
            step.doubt_arguments("git grep");
        }
        let prints_patches = parsed.has_any(program, "patch")
            || (program.is("patches") && !parsed.has_any(program, "summary"));
        let shows_content = prints_patches || program.is("content") || parsed.has("-L");
        let root = repository(folder);
        let lines = parsed.values("-L").filter(|_| !matches!(program.name, "git blame" | "git annotate"));
        let mut specs = Vec::new();
        let mut revisions = 0;
        for (position, operand) in operands.iter().chain(lines).enumerate() {
            let Some(text) = operand.shape() else {
                self.operand(if shows_content { Act::Read } else { Act::List }, operand, step);
                specs.push(".".to_owned());
                continue;
            };
            // Some subcommands drop the `--` before they hand their arguments on.
            if text.starts_with('-') {
                step.doubt(format!("git may take {text} for an option."));
            }
            let is_path = match parsed.before_dashes {
                Some(count) => position + patterns >= count,
                None => folder.join(text).exists() || (text.contains('*') && !text.contains(':')),
            };
            revisions += usize::from(!is_path && !text.contains(':'));
            specs.extend(is_path.then(|| text.to_owned()));
            if is_path && !text.starts_with(':') {
                step.act(Act::List, text);
            }
            if shows_content && excluded(text).is_none() {
                step.acts.extend(named_files(text, folder, root).map(|file| (Act::History, file)));
            }
        }
        let is_outside =
            |spec: &String| root.is_none_or(|root| !resolve(&folder.join(spec)).starts_with(root));
        if program.name == "git diff" && (parsed.has("--no-index") || specs.iter().any(is_outside)) {
            return operands.iter().for_each(|operand| self.role("tree", operand, step));
        }
        let only_blobs = program.name == "git show"
            && revisions == 0
            && specs.is_empty()
            && !operands.is_empty()
            && operands
                .iter()
                .all(|operand| !operand.text.starts_with(':') && !operand.text.contains(['{', '@']));
        if prints_patches && !only_blobs {
            // Compared with the index alone, a file that has not changed shows nothing.
            let changed_only = program.name == "git diff"
                && operands.len() == specs.len()
                && !parsed.has("--cached --staged");
            if program.name == "git grep" && specs.is_empty() {
                specs.push(".".into());
            }
            let mut shown = self.hidden_and_tracked(folder, step);
            shown.retain(|entry| {
                in_scope(&entry.path, &specs, folder) && !(changed_only && entry.looks_unchanged())
            });
            step.acts.extend(shown.into_iter().map(|entry| (Act::History, entry.path)));
        }
    }

    fn hidden_and_tracked(&mut self, folder: &Path, step: &mut Step) -> Vec<Entry> {
        let Some(root) = repository(folder) else { return Vec::new() };
        let policy = self.policy;
        let hidden = Repository::at(root).and_then(|repository| {
            policy.hidden_in_git.get(root, &repository.index_file(), || {
                let entries = repository.tracked(|_| true)?;
                self.entries
                    .spend(entries.len() / 10)
                    .then(|| entries.iter().filter(|entry| policy.hides(&entry.path)).cloned().collect())
            })
        });
        hidden.map(|entries| entries.to_vec()).unwrap_or_else(|| {
            step.doubt(UNKNOWN_INDEX);
            Vec::new()
        })
    }

    fn tracked(&mut self, folder: &Path, step: &mut Step) -> Vec<Entry> {
        let Some(root) = repository(folder) else { return Vec::new() };
        let entries = Repository::at(root).and_then(|repository| repository.tracked(|_| true));
        // An entry of the index costs about a tenth of one on the disk.
        entries.filter(|entries| self.entries.spend(entries.len() / 10)).unwrap_or_else(|| {
            step.doubt(UNKNOWN_INDEX);
            Vec::new()
        })
    }

    pub(in crate::shell) fn tracked_names(&mut self, specs: &[String], step: &mut Step) -> Vec<Found> {
        let folder = resolve(&step.folder);
        let entries = self.tracked(&folder, step).into_iter();
        let listed = entries.filter(|entry| {
            in_scope(&entry.path, specs, &folder) && (!specs.is_empty() || entry.path.starts_with(&folder))
        });
        let found = |entry: Entry| Found {
            name: slashed(entry.path.strip_prefix(&folder).unwrap_or(&entry.path)),
            indirect: entry.is_link || !entry.path.starts_with(&folder),
            path: entry.path,
            is_folder: false,
        };
        listed.map(found).collect()
    }
}

/// The files that an operand such as `HEAD:.env`, `:0:./key.pem` or `.env*` may name.
fn named_files(text: &str, folder: &Path, root: Option<&Path>) -> impl Iterator<Item = PathBuf> {
    let name = text.rsplit([':', ')']).next().unwrap_or(text).replace(['*', '\\'], "");
    let from_root =
        root.filter(|_| text.contains(':') && !name.starts_with("./") && !name.starts_with("../"));
    let name = if text.contains(':') { name.trim_start_matches('/') } else { &name };
    let whole = text.contains(':').then(|| folder.join(text)).filter(|path| path.exists());
    [from_root.unwrap_or(folder).join(name)].into_iter().chain(whole)
}
