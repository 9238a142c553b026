//! Finds the files through which a repository can make git run a program.

use std::fs;
use std::io::Read;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use belay_git::{Repository, pointer};
use rustix::fs::OFlags;

use crate::plan::Blank;

const MAX_FILE_BYTES: u64 = 4 << 20;
/// As in git.
const MAX_INCLUDE_DEPTH: usize = 10;

/// A `.git` that holds nothing of git's is none, such as the placeholder for one.
pub fn repository_at(work: &Path) -> Option<Repository> {
    Repository::at(work)
        .filter(|found| found.own.join("HEAD").exists() || found.common.join("config").exists())
}

/// Whether the git folder itself says that it belongs to this worktree or submodule. A `.git` file
/// proves nothing: a download can ship one that points anywhere.
pub fn is_acknowledged(repository: &Repository) -> bool {
    let is_worktree = repository.own.parent() == Some(&repository.common.join("worktrees"))
        && pointer(&repository.own.join("gitdir"), "") == Some(repository.work.join(".git"));
    let is_submodule = repository.own == repository.common
        && settings(&repository.own.join("config")).iter().any(|(key, value)| {
            key == "worktree"
                && repository.own.join(value).canonicalize().is_ok_and(|work| work == repository.work)
        });
    is_worktree || is_submodule
}

/// Each path comes with what git would take for its absence.
pub fn controls(repository: &Repository, home: &Path) -> Vec<(PathBuf, Blank)> {
    let mut controls = Vec::new();
    add_git_folder(&repository.common, &mut controls);
    let mut files = vec![repository.common.join("config"), repository.own.join("config.worktree")];
    files.extend([home.join(".gitconfig"), home.join(".config/git/config")]);
    for _ in 0..MAX_INCLUDE_DEPTH {
        for file in std::mem::take(&mut files) {
            for (key, value) in settings(&file) {
                let from = |base: &Path| value.strip_prefix("~/").map_or(base.join(&value), |v| home.join(v));
                if key == "hookspath" {
                    add_hooks(from(&repository.work), &mut controls);
                } else if key == "path" {
                    let included = (from(file.parent().unwrap_or(&file)), Blank::File(""));
                    if !controls.contains(&included) {
                        files.push(included.0.clone());
                        controls.push(included);
                    }
                }
            }
        }
    }
    controls
}

fn add_git_folder(folder: &Path, controls: &mut Vec<(PathBuf, Blank)>) {
    controls.push((folder.join("config"), Blank::File("")));
    controls.push((folder.join("config.worktree"), Blank::File("")));
    // This file would send git to another folder for its configuration and hooks.
    controls.push((folder.join("commondir"), Blank::File("./")));
    add_hooks(folder.join("hooks"), controls);
    add_submodules(&folder.join("modules"), controls);
    for worktree in children(&folder.join("worktrees"), fs::FileType::is_dir) {
        controls
            .extend(["commondir", "gitdir", "config.worktree"].map(|n| (worktree.join(n), Blank::File(""))));
        add_submodules(&worktree.join("modules"), controls);
    }
}

fn add_submodules(folder: &Path, controls: &mut Vec<(PathBuf, Blank)>) {
    for child in children(folder, fs::FileType::is_dir) {
        if child.join("config").is_file() {
            add_git_folder(&child, controls);
        } else {
            add_submodules(&child, controls);
        }
    }
}

fn add_hooks(folder: PathBuf, controls: &mut Vec<(PathBuf, Blank)>) {
    controls.extend(children(&folder, fs::FileType::is_symlink).map(|hook| (hook, Blank::Folder)));
    // Husky's hooks only call the scripts in the folder above.
    let folder = if folder.ends_with(".husky/_") { folder.with_file_name("") } else { folder };
    controls.push((folder, Blank::Folder));
}

fn children(folder: &Path, wanted: fn(&fs::FileType) -> bool) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.filter(move |entry| entry.file_type().is_ok_and(|kind| wanted(&kind))).map(|entry| entry.path())
}

/// Keys in lower case, without their sections: at worst one path too many is protected.
fn settings(file: &Path) -> Vec<(String, String)> {
    let setting = |line: &str| {
        let (key, value) = line.split_once('=')?;
        let key = key.rsplit(']').next()?.trim().to_lowercase();
        let value = match value.trim().strip_prefix('"') {
            Some(quoted) => quoted.split('"').next()?,
            None => value.split(['#', ';']).next()?.trim(),
        };
        (!value.is_empty()).then(|| (key, value.to_string()))
    };
    read(file).unwrap_or_default().lines().filter_map(setting).collect()
}

/// A command may have put a pipe or an endless file here.
pub fn read(file: &Path) -> Option<String> {
    let file = fs::File::options().read(true).custom_flags(OFlags::NONBLOCK.bits() as i32).open(file).ok()?;
    file.metadata().ok().filter(fs::Metadata::is_file)?;
    let mut bytes = Vec::new();
    file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

#[cfg(test)]
#[cfg(target_os = "linux")]
mod tests {
    use super::*;

    #[test]
    fn the_hooks_folder_is_found_among_any_other_lines() {
        const SCRAPS: &str = "[¦]¦=¦\"¦#¦;¦ ¦\n¦\r\n¦海¦path";
        let file = tempfile::NamedTempFile::new().unwrap();
        for mut case in belay_seeded::cases(200) {
            let line = case.scrap("hooksPath = h¦\tHOOKSPATH=\"h\" # a¦[core] hookspath = h ; a\r");
            fs::write(&file, format!("{}\n{line}\n{}", case.text(SCRAPS, 20), case.text(SCRAPS, 20)))
                .unwrap();
            assert!(settings(file.path()).contains(&("hookspath".into(), "h".into())));
        }
    }
}
