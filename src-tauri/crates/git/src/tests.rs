//! Repositories as git itself writes them, and damaged.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use belay_seeded::cases;

use super::*;

fn shell(folder: &Path, script: &str) -> String {
    let mut shell = Command::new("sh");
    shell.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).env("HOME", folder);
    let output = shell.args(["-ec", script]).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn the_index_gives_what_git_tracks_and_a_damaged_one_comes_to_an_end() {
    for mut case in cases(6) {
        let folder = tempfile::tempdir().unwrap();
        let root = folder.path();
        let name = |_| root.join(format!("d{}/f{}", case.text("a¦海¦ ¦/d", 40), case.text("a¦\n¦.", 9)));
        let names: BTreeSet<_> = (0..20).map(name).collect();
        for file in &names {
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "").unwrap();
        }
        // An entry that is only intended has more flags, which need version 3.
        let (how, version) = [("", 2), ("--intent-to-add", 3), ("", 4)][case.seed % 3];
        let hash = ["sha1", "sha256"][case.seed % 2];
        shell(root, &format!("git init -q --object-format={hash}; git add {how} ."));
        shell(root, &format!("git update-index --index-version {version}"));

        let repository = Repository::at(root).unwrap();
        let found = repository.tracked(|_| true).unwrap();
        assert_eq!(BTreeSet::from_iter(found.into_iter().map(|entry| entry.path)), names);

        let sound = fs::read(repository.index_file()).unwrap();
        for _ in 0..100 {
            fs::write(repository.index_file(), case.damage(&sound)).unwrap();
            assert!(repository.tracked(|_| true).unwrap_or_default().len() <= sound.len() / 62);
        }
    }
}

#[test]
fn head_is_found_loose_packed_detached_and_in_a_worktree() {
    let folder = tempfile::tempdir().unwrap();
    let root = folder.path();
    let head = |inside| Repository::around(&root.join(inside)).unwrap().head().map(|head| head.to_string());
    shell(root, "git init -q -b main; mkdir deep");
    assert_eq!(head("deep").unwrap(), "main with no commit");

    shell(root, "git -c user.name=a -c user.email=a@example.com commit -q --allow-empty -m one");
    let commit = &shell(root, "git rev-parse HEAD")[..10];
    assert_eq!(head("").unwrap(), format!("main at {commit}"));
    shell(root, "git worktree add -q linked; git pack-refs --all; git checkout -q --detach");
    assert_eq!(head("linked").unwrap(), format!("linked at {commit}"));
    assert_eq!(head("").unwrap(), commit);

    shell(root, "rm .git/HEAD; mkfifo .git/HEAD");
    assert_eq!(head(""), None);
}
