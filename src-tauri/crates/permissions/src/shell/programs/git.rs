//! git: whose repository it is, and which files' contents a subcommand would show.

use std::path::{Path, PathBuf};

use super::options::Parsed;
use super::printing::{all_known, names};
use super::{Run, index};
use crate::paths::{resolve, slashed, tidy};
use crate::pattern::wildcard;
use crate::shell::names::{Found, Source, Sweep};
use crate::shell::state::{Argument, Stream};
use crate::shell::{Act, Analyser, Step};

/// What `git -c` may set.
const HARMLESS_SETTINGS: &str = "color.* core.quotepath=* core.pager=cat core.pager= core.abbrev=* advice.* \
    diff.renames=* diff.noprefix=* diff.algorithm=* log.date=* log.decorate=* log.showsignature=false \
    core.fsmonitor=false pager.*=false";

fn repository(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}

/// Whether a pathspec may take in the file. With no pathspec, or one that is not understood, it may.
fn in_scope(file: &Path, specs: &[String], folder: &Path) -> bool {
    let includes = |spec: &&String| ![":!", ":^", ":(exclude)"].iter().any(|start| spec.starts_with(start));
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
        let rest = [":!", ":^", ":(exclude)"].iter().find_map(|start| spec.strip_prefix(start));
        rest.is_some_and(|rest| !rest.is_empty() && file.starts_with(folder.join(rest)))
    };
    let mut included = specs.iter().filter(includes).peekable();
    (included.peek().is_none() || included.any(matches)) && !specs.iter().any(excludes)
}

impl Analyser<'_> {
    /// The options before the subcommand.
    pub(super) fn git_options(&mut self, parsed: &Parsed, step: &mut Step) {
        for folder in parsed.values("-C") {
            step.lost |= folder.known().is_none();
            step.folder.push(crate::paths::native(&folder.text));
        }
        for setting in parsed.values("-c") {
            let text = setting.known().unwrap_or_default().to_lowercase();
            let (key, value) = text.split_once('=').unwrap_or((&text, ""));
            let matches = |pattern: &str| {
                let (keys, values) = pattern.split_once('=').unwrap_or((pattern, "*"));
                wildcard(keys, key) && wildcard(values, value)
            };
            if !HARMLESS_SETTINGS.split(' ').any(matches) {
                step.doubt("With -c, git can be made to run another program.");
            }
            // An alias can stand for any subcommand.
            if key.starts_with("alias.") {
                step.known_start = Some(String::new());
            }
        }
    }

    pub(super) fn git(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) -> Stream {
        let program = run.program;
        let folder = resolve(&step.path(""));
        step.acts.push((Act::List, folder.clone()));
        let root = repository(&folder);
        if !self.policy.trusted {
            step.doubt("The folder is not trusted, and git runs what a repository's configuration names.");
        }
        // Any folder with such a file may be a bare repository, whose configuration nothing protects.
        let mut below_root = folder.ancestors().take_while(|folder| Some(*folder) != root);
        if below_root
            .any(|folder| folder.join("HEAD").symlink_metadata().is_ok() && !folder.ends_with(".git"))
        {
            step.doubt("It runs git in a bare repository, whose configuration can name programs.");
        }
        match program.name {
            "git clean" | "git restore" | "git checkout" | "git rm" if step.doubt.is_some() => {
                self.git_discards(run, parsed, step)
            }
            "git config" if !only_gets(parsed) => step.doubt("It may change git's configuration."),
            _ if program.words("operands").eq(["revision..."]) => self.git_reads(run, parsed, &folder, step),
            _ => self.operands(run, parsed, step),
        }
        let exact_options = |list| parsed.has_only(list);
        match (program.name, all_known(&parsed.operands)) {
            ("git rev-parse", Some(words))
                if words.is_empty() && parsed.has("--show-toplevel") && parsed.options.len() == 1 =>
            {
                root.and_then(Path::to_str).map_or(Stream::Unknown, Stream::text)
            }
            ("git ls-files", Some(specs))
                if exact_options("-zcmo --cached --modified --others --exclude-standard") =>
            {
                let skips_ignored = parsed.has("--exclude-standard");
                let others = parsed.has("-o --others").then(|| Sweep { skips_ignored, ..Sweep::default() });
                names(specs, Source::Tracked(others), step)
            }
            ("git grep", _)
                if parsed.has("-l --files-with-matches --name-only")
                    && exact_options("-lziwEFP --name-only") =>
            {
                let specs =
                    parsed.before_dashes.filter(|count| *count == 1).map(|count| &parsed.operands[count..]);
                let specs = specs.or((parsed.operands.len() == 1).then_some(&[])).and_then(all_known);
                specs.map_or(Stream::Unknown, |specs| names(specs, Source::Tracked(None), step))
            }
            ("git diff", Some(specs))
                if root == Some(&folder)
                    && parsed.has("--name-only")
                    && exact_options("-z --name-only --diff-filter")
                    && (specs.is_empty() || parsed.before_dashes == Some(0)) =>
            {
                names(specs, Source::Tracked(None), step)
            }
            ("git rev-list", _) if parsed.has("--count") && exact_options("--count --all --no-merges") => {
                Stream::Numbers
            }
            ("git log", _)
                if exact_options("-n --format --pretty --reverse --all --no-merges")
                    && parsed.has("--format --pretty") =>
            {
                let is_hash = |format: &Argument| {
                    ["%H", "%h", "format:%H", "format:%h"].iter().any(|hash| format.is(hash))
                };
                if parsed.values("--format --pretty").all(is_hash) {
                    Stream::Revision
                } else {
                    Stream::Unknown
                }
            }
            _ if program.lines("names").any(exact_options) && program.is("revision") => {
                // rev-parse prints back what it does not know.
                let is_plain = |word: &Argument| {
                    word.shape().is_some_and(|text| !text.contains([' ', '\t', '\n', '*', '?', '[', ':']))
                };
                let is_path = |word: &Argument| step.folder.join(&word.text).exists();
                let plain = parsed.before_dashes.is_none()
                    && parsed.operands.iter().all(|word| is_plain(word) && !is_path(word));
                let named = program.name != "git branch" || parsed.has("--show-current");
                if plain && named { Stream::Revision } else { Stream::Unknown }
            }
            _ => Stream::Unknown,
        }
    }

    fn git_discards(&mut self, run: &Run, parsed: &Parsed, step: &mut Step) {
        if parsed.has("-n --dry-run --cached") || (parsed.has("-S --staged") && !parsed.has("-W --worktree"))
        {
            return step.warnings.clear();
        }
        let takes_ignored = run.program.name == "git clean" && parsed.has("-xX");
        if takes_ignored && parsed.operands.is_empty() {
            step.destroys.push(resolve(&step.folder));
        }
        for name in parsed.operands.iter().filter_map(Argument::known) {
            let path = step.path(name);
            if path.is_file() {
                step.overwrite(name);
            } else if takes_ignored || run.program.name == "git rm" {
                step.destroy(&if name.contains(['*', '?', ':']) { step.folder.clone() } else { path });
            }
        }
    }

    fn git_reads(&mut self, run: &Run, parsed: &Parsed, folder: &Path, step: &mut Step) {
        let program = run.program;
        let patterns =
            usize::from(program.name == "git grep" && !parsed.has("-ef")).min(parsed.operands.len());
        let (pattern, operands) = parsed.operands.split_at(patterns);
        if pattern.iter().any(Argument::is_many) {
            step.doubt("Belay cannot tell which arguments git grep gets.");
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
            if shows_content && ![":!", ":^", ":(exclude)"].iter().any(|start| text.starts_with(start)) {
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
            let shown = self.tracked(folder, step).into_iter().filter(|entry| {
                self.policy.hides(&entry.path)
                    && in_scope(&entry.path, &specs, folder)
                    && !(changed_only && entry.looks_unchanged())
            });
            step.acts.extend(shown.map(|entry| (Act::History, entry.path)));
        }
    }

    fn tracked(&mut self, folder: &Path, step: &mut Step) -> Vec<index::Entry> {
        let entries = repository(folder).map_or(Some(Vec::new()), index::tracked);
        // An entry of the index costs about a tenth of one on the disk.
        entries.filter(|entries| self.entries.spend(entries.len() / 10)).unwrap_or_else(|| {
            step.doubt("Belay cannot tell which files git tracks here.");
            Vec::new()
        })
    }

    pub(in crate::shell) fn tracked_names(&mut self, specs: &[String], step: &mut Step) -> Vec<Found> {
        let folder = resolve(&step.folder);
        let entries = self.tracked(&folder, step).into_iter();
        let listed = entries.filter(|entry| {
            in_scope(&entry.path, specs, &folder) && (!specs.is_empty() || entry.path.starts_with(&folder))
        });
        let found = |entry: index::Entry| Found {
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

/// For `git config`, where a second operand is a value to set.
fn only_gets(parsed: &Parsed) -> bool {
    let words = all_known(&parsed.operands).filter(|words| !words.iter().any(|word| word.starts_with('-')));
    words.is_some_and(|words| match words.as_slice() {
        [] => true,
        [key] if key.contains('.') => true,
        [verb, ..] => verb == "get" || verb == "list" || parsed.has("--get --get-all --get-regexp"),
    })
}
