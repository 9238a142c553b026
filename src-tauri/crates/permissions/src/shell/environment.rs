//! Which variables can change what a program does, and which program a name starts.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use belay_os::launch::Environment;

use super::state::{State, Stream};
use super::word::is_name;
use super::{Analyser, Step};
use crate::paths::resolve;
use crate::pattern::wildcard;

/// Names, or names with the values, that start no program and open no file.
const HARMLESS: &str = "LANG=C LANG=*UTF-8 LANG=*utf8 LC_*=C LC_*=POSIX LC_*=*UTF-8 LC_*=*utf8 LANGUAGE \
    TZ TERM COLORTERM COLUMNS LINES NO_COLOR FORCE_COLOR CLICOLOR \
    CLICOLOR_FORCE CI DEBUG NODE_ENV RUST_LOG RUST_BACKTRACE CARGO_TERM_COLOR PYTHONUNBUFFERED PYTHONUTF8 \
    PYTHONIOENCODING PYTHONDONTWRITEBYTECODE GIT_OPTIONAL_LOCKS GIT_TERMINAL_PROMPT GREP_COLORS \
    GIT_MERGE_AUTOEDIT *PAGER=cat *PAGER= *EDITOR=true VISUAL=true";

/// Bash itself acts on these, exported or not.
const SHELL_VARIABLES: &str = "PATH HOME IFS CDPATH GLOBIGNORE EXECIGNORE ENV SHELLOPTS POSIXLY_CORRECT PWD \
    OLDPWD SHLVL _ BASH* PS4 HIST* OPTIND RANDOM SRANDOM SECONDS LINENO UID EUID PPID GROUPS FUNC* PIPESTATUS \
    DIRSTACK EPOCH* MAILCHECK TMPDIR TEXTDOMAIN*";

/// Once a call has exported one of these, programs that only read can no longer be counted on to.
const STEERING: &str = "GIT* LD_* DYLD_* BASH* ENV SHELLOPTS POSIXLY_CORRECT GLOBIGNORE EXECIGNORE PS4 HOME \
    XDG_* *PAGER LESS* RIPGREP* GREP* AWK* GAWK* JQ_* *_OPTIONS TAR_* GZIP* XZ_* ZIP* UNZIP* BZIP* MAGIC \
    GCONV_PATH LOCPATH NLSPATH GLIBC_* MALLOC_* PERL* OPENSSL_* DEVELOPER_DIR";

const SECRET_WORDS: &str = "*KEY* *TOKEN* *SECRET* *PASS* *CREDENTIAL* *AUTH *AUTH_* *DSN* *COOKIE* *_PAT \
    *_PWD *PRIVATE* *WEBHOOK* DATABASE_URL *CONNECTION_STRING*";

pub(super) const PRINTS_ENVIRONMENT: &str = "It prints the environment, which may hold secrets.";

fn listed(list: &str, text: &str) -> bool {
    list.split(' ').any(|pattern| wildcard(pattern, text))
}

pub(super) fn is_harmless(name: &str, value: Option<&str>) -> bool {
    HARMLESS.split(' ').any(|entry| match entry.split_once('=') {
        Some((names, only)) => {
            is_name(name) && wildcard(names, name) && value.is_some_and(|value| wildcard(only, value))
        }
        None => wildcard(entry, name),
    })
}

pub(super) fn steers_the_shell(name: &str) -> bool {
    listed(SHELL_VARIABLES, name)
}

pub(super) fn looks_secret(name: &str, value: &str) -> bool {
    listed(SECRET_WORDS, &name.to_ascii_uppercase()) || wildcard("*://*:*@*", value)
}

fn lookup<'e>(environment: &'e Environment, name: &str) -> Option<&'e OsString> {
    let in_any_case = || environment.iter().find(|(key, _)| cfg!(windows) && key.eq_ignore_ascii_case(name));
    environment.get(OsStr::new(name)).or_else(|| in_any_case().map(|(_, value)| value))
}

/// The files of this name on the PATH, up to the first that can be run.
fn candidates(name: &str, environment: &Environment, folder: &Path) -> Vec<PathBuf> {
    let path =
        lookup(environment, "PATH").cloned().unwrap_or_else(|| "/usr/local/bin:/usr/bin:/bin:.".into());
    let endings: &[&str] = if cfg!(windows) { &["", ".exe"] } else { &[""] };
    let mut found = Vec::new();
    for entry in std::env::split_paths(&path) {
        for file in endings.iter().map(|ending| folder.join(&entry).join(format!("{name}{ending}"))) {
            let Some(about) = file.metadata().ok().filter(|about| about.is_file()) else { continue };
            found.push(file);
            if anyone_can_run(&about) {
                return found;
            }
        }
    }
    found
}

#[cfg(unix)]
fn anyone_can_run(about: &std::fs::Metadata) -> bool {
    std::os::unix::fs::PermissionsExt::mode(&about.permissions()) & 0o111 == 0o111
}

#[cfg(not(unix))]
fn anyone_can_run(_: &std::fs::Metadata) -> bool {
    true
}

impl Analyser<'_> {
    pub(super) fn exported(&self, name: &str) -> Option<&OsString> {
        lookup(&self.shell.environment, name)
    }

    /// Sets a variable without exporting it.
    pub(super) fn assign(&mut self, name: &str, value: Stream, state: &mut State) {
        // Bash sets this one anew after every command.
        if name == "_" {
            return;
        }
        let text = if let Stream::Text(text) = &value { Some(&**text) } else { None };
        if steers_the_shell(name) || (self.exported(name).is_some() && !is_harmless(name, text)) {
            self.doubt(format!("It sets {name}, which can change what programs do."));
        }
        state.exports |= self.exported(name).is_some();
        state.variables.insert(name.to_owned(), value);
    }

    /// Doubts the step if an earlier call changed a variable that matters. To a toolchain, any may.
    pub(super) fn check_environment(&self, is_toolchain: bool, step: &mut Step) {
        let (now, before) = (&*self.shell.environment, &*self.shell.initial_environment);
        for key in now.keys().chain(before.keys()).filter(|key| now.get(*key) != before.get(*key)) {
            let name = key.to_string_lossy();
            let matters = listed(STEERING, &name) || (is_toolchain && !steers_the_shell(&name));
            if matters && !is_harmless(&name, now.get(key).and_then(|value| value.to_str())) {
                return step
                    .doubt(format!("An earlier command changed {name}, which can change what this does."));
            }
        }
    }

    /// Doubts the step unless the word starts the program that the person's own PATH has under `name`.
    pub(super) fn check_program(&self, word: &str, name: &str, step: &mut Step) {
        let (now, before) = (&self.shell.environment, &self.shell.initial_environment);
        let usual = candidates(name, before, &step.folder);
        let files = match word {
            _ if word != name => vec![step.path(word)],
            _ if lookup(now, "PATH") == lookup(before, "PATH") => usual.clone(),
            _ => candidates(name, now, &step.folder),
        };
        for file in files {
            let real = resolve(&file);
            let is_system = file.parent().is_some_and(|folder| folder == "/bin" || folder == "/usr/bin");
            if self.policy.is_inside(&file) || self.policy.is_inside(&real) {
                step.doubt(format!("It runs {}, a program in the project.", self.policy.show(&file)));
            } else if !is_system && !usual.iter().any(|usual| *usual == file || resolve(usual) == real) {
                step.doubt(format!("It runs {}, which is not the usual {name}.", file.display()));
            }
        }
    }
}
