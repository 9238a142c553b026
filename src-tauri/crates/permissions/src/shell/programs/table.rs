//! What is known about each program, read from the text files in `data/`. `docs/permissions.md` explains them.

use std::collections::HashMap;
use std::sync::LazyLock;

const FILES: [&str; 3] =
    [include_str!("data/readers.txt"), include_str!("data/git.txt"), include_str!("data/others.txt")];

static PROGRAMS: LazyLock<HashMap<&str, Program>> = LazyLock::new(|| {
    let mut programs: HashMap<&str, Program> = HashMap::new();
    let mut names = "";
    for line in
        FILES.iter().flat_map(|file| file.lines()).filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(heading) = line.strip_prefix('[') {
            names = heading.trim_end_matches(']');
            continue;
        }
        let field = line.split_once(' ').unwrap_or((line, ""));
        for name in names.split(", ") {
            programs.entry(name).or_insert_with(|| Program { name, fields: Vec::new() }).fields.push(field);
        }
    }
    programs
});

/// `name` may be a subcommand, as in `git stash list`, or a toolchain's with a version, as in `python3.12`.
pub(in crate::shell) fn lookup(name: &str) -> Option<&'static Program> {
    let unversioned =
        || PROGRAMS.get(name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '-'));
    PROGRAMS.get(name).or_else(|| unversioned().filter(|program| program.is("toolchain")))
}

pub(in crate::shell) struct Program {
    pub name: &'static str,
    fields: Vec<(&'static str, &'static str)>,
}

impl Program {
    pub fn lines(&self, field: &str) -> impl Iterator<Item = &'static str> {
        self.fields.iter().filter(move |(name, _)| *name == field).map(|(_, text)| *text)
    }

    pub fn words(&self, field: &str) -> impl Iterator<Item = &'static str> {
        self.lines(field).flat_map(str::split_ascii_whitespace)
    }

    pub fn is(&self, quality: &str) -> bool {
        self.words("is").any(|word| word == quality)
    }

    pub fn lists(&self, field: &str, option: &str) -> bool {
        self.lines(field).any(|line| holds(line, option))
    }
}

/// In a list of options, `-abc` stands for `-a -b -c`.
pub(super) fn holds(list: &str, option: &str) -> bool {
    let letter = option.strip_prefix('-').filter(|letter| letter.len() == 1 && *letter != "-");
    match letter {
        Some(letter) => list
            .split(' ')
            .any(|word| word.starts_with('-') && !word.starts_with("--") && word.contains(letter)),
        None => list.split(' ').any(|word| word == option),
    }
}

#[test]
fn the_data_uses_only_known_words() {
    let fields = "is code operands flags values optional pairs reads writes runs instead needs listing exactly \
        wraps warn links filters names patch summary";
    let qualities = "at-files ordered unclustered builtin harmless numbered here changes network toolchain subcommands transparent interpreter \
        suggest suggest-target project-code patches content revision";
    let roles = "text name file tree write overwrite remove revision";
    let codes = "grep rg sed awk jq find xargs env shell git copy echo printf basename dirname ls wc date seq \
        printenv cut fd dd tar perl";
    for program in PROGRAMS.values() {
        let check = |list: &str, word: &str| assert!(holds(list, word), "{}: {word}", program.name);
        program.fields.iter().for_each(|(field, _)| check(fields, field));
        program.words("is").for_each(|word| check(qualities, word));
        program.words("code").for_each(|word| check(codes, word));
        program.words("operands").for_each(|word| check(roles, word.trim_end_matches("...")));
        assert!(program.lines("warn").all(|line| line.contains("= ")), "{}", program.name);
    }
}
