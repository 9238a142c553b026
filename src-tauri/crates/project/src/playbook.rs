//! Skills and slash commands: instructions in a file, which wait until they are called by name.

mod find;
mod placeholders;

use std::path::{Path, PathBuf};

pub use placeholders::Piece;

use crate::front_matter::FrontMatter;

const DESCRIPTION_CHARACTERS: usize = 1536;

/// Fields that are carried out, or that ask for nothing.
const KNOWN_FIELDS: &[&str] = &[
    "allowed-tools",
    "argument-hint",
    "arguments",
    "author",
    "compatibility",
    "description",
    "disable-model-invocation",
    "license",
    "metadata",
    "name",
    "user-invocable",
    "version",
    "when_to_use",
];

pub struct Playbook {
    pub name: String,
    pub description: String,
    pub argument_hint: Option<String>,
    pub file: PathBuf,
    /// Another of the same name wins.
    pub shadowed: bool,
    pub for_model: bool,
    pub for_person: bool,
    /// The rules of `allowed-tools`, where they are in force.
    pub allowed: Vec<String>,
    not_in_force: Vec<String>,
    /// Why the file was not read.
    pub fault: Option<&'static str>,
    origin: Origin,
    argument_names: Vec<String>,
    body: String,
}

#[derive(Clone, Copy)]
struct Origin {
    is_skill: bool,
    /// It lies in the person's home folder, not in the project.
    is_own: bool,
}

impl Playbook {
    fn new(
        name: String,
        file: PathBuf,
        origin: Origin,
        trusted: bool,
        source: Result<String, &'static str>,
    ) -> Self {
        let fault = source.as_ref().err().copied();
        let source = crate::with_line_feeds(&source.unwrap_or_default());
        let (front, body) = FrontMatter::split(&source);
        let first_line =
            || body.trim().lines().next().unwrap_or_default().trim_start_matches(['#', ' ']).to_owned();
        let description =
            [Some(front.text("description").unwrap_or_else(first_line)), front.text("when_to_use")];
        let description = description.into_iter().flatten().collect::<Vec<_>>().join(" ");

        // `disallowed-tools` is not carried out, and may be what holds `allowed-tools` in check.
        let may_allow = (origin.is_own || trusted) && front.names().all(|name| name != "disallowed-tools");
        let in_force = |name: &str| KNOWN_FIELDS.contains(&name) && (may_allow || name != "allowed-tools");
        Self {
            name,
            description: belay_text::shorten(&description, DESCRIPTION_CHARACTERS),
            argument_hint: front.text("argument-hint"),
            file,
            shadowed: false,
            for_model: fault.is_none() && front.flag("disable-model-invocation") != Some(true),
            for_person: front.flag("user-invocable") != Some(false),
            allowed: if may_allow { front.list("allowed-tools") } else { Vec::new() },
            not_in_force: front.names().filter(|name| !in_force(name)).map(String::from).collect(),
            fault,
            origin,
            argument_names: front.list("arguments"),
            body: body.trim().to_owned(),
        }
    }

    /// Names the fields that Belay does not carry out.
    pub fn caveat(&self) -> Option<String> {
        (!self.not_in_force.is_empty()).then(|| format!("Not in force: {}.", self.not_in_force.join(", ")))
    }

    /// What the model is told ahead of the body.
    pub fn heading(&self) -> String {
        let folder =
            self.origin.is_skill.then(|| format!("The skill's folder is {}", self.folder().display()));
        [folder, self.caveat()].into_iter().flatten().map(|line| format!("[{line}]\n")).collect()
    }

    /// Allows reading the helper files of one of the person's own skills.
    pub fn helper_rule(&self) -> Option<String> {
        let folder = self.folder().to_str().filter(|_| self.origin.is_own && self.origin.is_skill)?;
        let folder = if cfg!(windows) {
            format!("/{}", folder.replacen(':', "", 1).replace('\\', "/"))
        } else {
            folder.into()
        };
        Some(format!("Read(/{}/**)", globset::escape(&folder)))
    }

    fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}
