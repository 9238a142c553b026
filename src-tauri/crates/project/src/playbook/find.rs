//! Where skills and commands are kept, and which of two with one name wins.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use belay_os::paths::read_small;

use super::{Origin, Playbook};
use crate::Project;

const SKILL_FOLDERS: [&str; 2] = [".claude/skills", ".agents/skills"];
const COMMAND_FOLDER: &str = ".claude/commands";
const MOST_FILE_BYTES: u64 = 256 << 10;
const MOST_COMMAND_DEPTH: usize = 4;

impl Project {
    /// The strongest first.
    pub fn skills(&self) -> Vec<Playbook> {
        self.playbooks(false)
    }

    /// The strongest first.
    pub fn skills_and_commands(&self) -> Vec<Playbook> {
        self.playbooks(true)
    }

    fn playbooks(&self, with_commands: bool) -> Vec<Playbook> {
        let root = self.shipped_root();
        let shipped = self.path.ancestors().take_while(|folder| folder.starts_with(root));
        let own = self.places.home.as_deref().map(|home| (home, true));
        let places: Vec<_> = own.into_iter().chain(shipped.map(|folder| (folder, false))).collect();

        let mut found = Vec::new();
        for &(place, is_own) in &places {
            let skills = SKILL_FOLDERS.iter().flat_map(|folder| skills_in(&place.join(folder)));
            found.extend(skills.map(|skill| (skill, Origin { is_skill: true, is_own })));
        }
        for &(place, is_own) in places.iter().filter(|_| with_commands) {
            let commands = commands_in(&place.join(COMMAND_FOLDER)).into_iter();
            found.extend(commands.map(|command| (command, Origin { is_skill: false, is_own })));
        }
        let trusted = self.is_trusted();
        let (mut files, mut names) = (HashSet::new(), HashSet::new());
        let load = |((name, file), origin): ((String, PathBuf), Origin)| {
            let real =
                dunce::canonicalize(&file).ok().filter(|real| files.insert((name.clone(), real.clone())))?;
            let may_read = origin.is_own || self.may_pull_in(&real);
            let source = match may_read.then(|| read_small(&real, MOST_FILE_BYTES)) {
                Some(Some(bytes)) => Ok(belay_text::decode(&bytes).into_owned()),
                Some(None) => Err("Its file cannot be read, or is over 256 KB."),
                None => Err("Reading its file needs approval. An allow rule for Read lets it in."),
            };
            Some(Playbook {
                shadowed: !names.insert(name.clone()),
                ..Playbook::new(name, file, origin, trusted, source)
            })
        };
        found.into_iter().filter_map(load).collect()
    }
}

/// Names, each with its file. A skill's folder is given by its real path.
fn skills_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let skill = |entry: std::fs::DirEntry| {
        let folder = dunce::canonicalize(entry.path()).ok()?;
        let file =
            ["SKILL.md", "skill.md"].map(|name| folder.join(name)).into_iter().find(|file| file.is_file())?;
        Some((name_of(entry.file_name().as_ref())?, file))
    };
    let mut skills: Vec<_> =
        std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(skill).collect();
    skills.sort();
    skills
}

fn commands_in(folder: &Path) -> Vec<(String, PathBuf)> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .follow_links(true)
        .max_depth(Some(MOST_COMMAND_DEPTH))
        .sort_by_file_path(Path::cmp);
    let command = |file: PathBuf| {
        file.extension().filter(|extension| extension.eq_ignore_ascii_case("md"))?;
        Some((name_of(&file.strip_prefix(folder).ok()?.with_extension(""))?, file))
    };
    walk.build().flatten().map(ignore::DirEntry::into_path).filter_map(command).collect()
}

/// One word: `db/seed data` gives `db:seed-data`.
fn name_of(path: &Path) -> Option<String> {
    Some(path.to_str()?.replace(std::path::is_separator, ":").replace(char::is_whitespace, "-"))
}
