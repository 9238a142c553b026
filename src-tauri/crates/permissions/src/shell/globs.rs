//! Wildcards, matched against the real folder.

use std::path::Path;

use glob::Pattern;

use super::{Act, Analyser, Step};

const MAX_MATCHES: usize = 5_000;

/// `None` for the forms that the `glob` crate reads otherwise than the shell and `fnmatch` do.
pub(super) fn pattern(text: &str) -> Option<Pattern> {
    if ["\\", "[:", "[=", "[."].iter().any(|special| text.contains(special)) {
        return None;
    }
    let mut text = text.replace("[^", "[!");
    while text.contains("**") {
        text = text.replace("**", "*");
    }
    Pattern::new(&text).ok()
}

/// A character of a word, and whether it is free to act as a wildcard.
pub(super) type Letter = (char, bool);

pub(super) fn is_wild(letters: &[Letter]) -> bool {
    let open = letters.iter().position(|letter| *letter == ('[', true));
    letters.iter().any(|letter| matches!(letter, ('*' | '?', true)))
        || open.is_some_and(|open| letters[open..].contains(&(']', true)))
}

pub(super) fn plain(letters: &[Letter]) -> String {
    letters.iter().map(|(c, _)| c).collect()
}

impl Analyser<'_> {
    /// The matching paths, or `None` when they cannot be told. The folders looked into go to `step`.
    pub(super) fn glob(&mut self, letters: &[Letter], step: &mut Step) -> Option<Vec<String>> {
        let mut found = vec![String::new()];
        for (position, part) in letters.split(|(c, _)| *c == '/').enumerate() {
            if position > 0 {
                found.iter_mut().for_each(|path| path.push('/'));
            }
            if !is_wild(part) {
                found.iter_mut().for_each(|path| path.push_str(&plain(part)));
                continue;
            }
            let has_class = part.contains(&('[', true));
            if has_class && part.iter().any(|(_, free)| !free) {
                return None;
            }
            let escaped =
                |&(c, free): &Letter| if free { c.to_string() } else { Pattern::escape(&c.to_string()) };
            let pattern = pattern(&part.iter().map(escaped).collect::<String>())?;
            let shows_dots = part[0].0 == '.';
            let mut matches = Vec::new();
            for start in found {
                let folder = step.path(&start);
                let Ok(entries) = std::fs::read_dir(&folder) else { continue };
                step.acts.push((Act::List, folder));
                // Before Bash 5.2, `.*` matches these too.
                let dots = [".", ".."].map(std::ffi::OsString::from);
                for name in entries.flatten().map(|entry| entry.file_name()).chain(dots) {
                    if !self.entries.spend(1) || matches.len() > MAX_MATCHES {
                        return None;
                    }
                    let text = name.to_string_lossy();
                    if (shows_dots || !text.starts_with('.')) && pattern.matches(&text) {
                        matches.push(format!("{start}{}", name.to_str()?));
                    }
                }
            }
            found = matches;
        }
        if !letters.rsplit(|(c, _)| *c == '/').next().is_some_and(is_wild) {
            found.retain(|path| step.folder.join(Path::new(path)).symlink_metadata().is_ok());
        }
        found.sort();
        Some(found)
    }
}
