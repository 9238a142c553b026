//! Random file operations, edits by the person and undos, against a simple model of the tree.
//!
//! The model is a map of paths. The person's own work goes in two places: files whose names start
//! with `mine`, and the top of `shared`, at whose bottom the commands write.

use std::os::unix::fs::symlink;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::disk::set_mode;

#[derive(Debug, Clone)]
enum Operation {
    Write(PathBuf, u8),
    MakeFolder(PathBuf),
    Link(PathBuf, PathBuf),
    Remove(PathBuf),
    Move(PathBuf, PathBuf),
    Chmod(PathBuf, u32),
    AppendToShared,
}

#[derive(Debug, Clone)]
enum Step {
    /// With whether the person saves a file of theirs meanwhile.
    Command(Vec<Operation>, bool),
    Write(PathBuf, u8),
    PersonEdits,
    /// With whether the undo is undone, and that again.
    UndoLast(usize, bool),
    NewProcess,
}

fn path() -> impl Strategy<Value = PathBuf> {
    prop::collection::vec(prop::sample::select(&["a", "b", "c"][..]), 1..=3).prop_map(PathBuf::from_iter)
}

fn step() -> impl Strategy<Value = Step> {
    let operation = prop_oneof![
        4 => (path(), 0..4_u8).prop_map(|(path, content)| Operation::Write(path, content)),
        1 => path().prop_map(Operation::MakeFolder),
        1 => (path(), path()).prop_map(|(path, target)| Operation::Link(path, target)),
        2 => path().prop_map(Operation::Remove),
        3 => (path(), path()).prop_map(|(from, to)| Operation::Move(from, to)),
        2 => (path(), prop::sample::select(&[0o700, 0o750, 0o777][..])).prop_map(|(path, mode)| Operation::Chmod(path, mode)),
        1 => Just(Operation::AppendToShared),
    ];
    prop_oneof![
        6 => (prop::collection::vec(operation, 1..6), any::<bool>()).prop_map(|(all, saves)| Step::Command(all, saves)),
        2 => (path(), 0..4_u8).prop_map(|(path, content)| Step::Write(path, content)),
        2 => Just(Step::PersonEdits),
        3 => (1..4_usize, any::<bool>()).prop_map(|(count, twice)| Step::UndoLast(count, twice)),
        1 => Just(Step::NewProcess),
    ]
}

fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

fn remove(path: &Path) {
    let _ = if is_real_folder(path) { fs::remove_dir_all(path) } else { fs::remove_file(path) };
}

/// Turns whatever is in the path's way into folders.
fn reach(root: &Path, path: &Path) -> PathBuf {
    let mut full = root.to_owned();
    for part in path {
        if !is_real_folder(&full) {
            remove(&full);
            fs::create_dir(&full).unwrap();
        }
        full.push(part);
    }
    full
}

fn apply(root: &Path, operation: &Operation) {
    let free = |path| {
        let full = reach(root, path);
        remove(&full);
        full
    };
    match operation {
        Operation::Write(path, content) => {
            let is_file = reach(root, path).symlink_metadata().is_ok_and(|metadata| metadata.is_file());
            fs::write(if is_file { root.join(path) } else { free(path) }, format!("{content}\n")).unwrap();
        }
        Operation::MakeFolder(path) => fs::create_dir(free(path)).unwrap(),
        Operation::Link(path, target) => symlink(target, free(path)).unwrap(),
        Operation::Remove(path) => drop(free(path)),
        Operation::Move(from, to) => drop(fs::rename(reach(root, from), free(to))),
        Operation::Chmod(path, mode) if !reach(root, path).is_symlink() => {
            drop(set_mode(&root.join(path), *mode))
        }
        Operation::Chmod(..) => {}
        Operation::AppendToShared => {
            let text = fs::read_to_string(root.join("shared")).unwrap();
            fs::write(root.join("shared"), format!("{text}model {}\n", text.len())).unwrap();
        }
    }
}

/// The tree as it was before a call, with all that the person has done up to `now`.
fn with_persons_work(mut then: Tree, now: &Tree) -> Tree {
    let is_mine = |path: &Path| path.to_string_lossy().starts_with("mine");
    then.extend(
        now.iter().filter(|(path, _)| is_mine(path)).map(|(path, content)| (path.clone(), content.clone())),
    );
    let shared = Path::new("shared");
    if let (Some(Content::File { bytes, .. }), Content::File { bytes: new, .. }) =
        (then.get_mut(shared), &now[shared])
    {
        let middle = |text: &[u8]| text.iter().position(|byte| *byte == b'-').unwrap();
        bytes.splice(..middle(bytes), new[..middle(new)].iter().copied());
    }
    then
}

fn play(steps: &[Step]) {
    let mut bench =
        Bench::new("printf -- '-1\\n-2\\n-3\\n' > shared; mkdir -p a/b; echo 0 | tee b a/a > a/b/c");
    let mut done: Vec<(EntryId, Tree)> = Vec::new();
    for (number, step) in steps.iter().enumerate() {
        let before = bench.tree();
        match step {
            Step::Command(operations, person_saves) => {
                let call = bench.next_call();
                let watch = bench.tracker.before_command(call).unwrap();
                operations.iter().for_each(|operation| apply(&bench.root, operation));
                if *person_saves {
                    fs::write(bench.root.join("mine"), number.to_string()).unwrap();
                    fs::write(bench.root.join("mine-too"), number.to_string()).unwrap();
                }
                assert_eq!(watch.finish().unwrap().total > 0, bench.tree() != before);
                done.push((call, before));
            }
            Step::Write(path, content) => {
                let is_plain = |part: &Path| match before.get(part) {
                    Some(Content::File { .. }) => part == path,
                    Some(Content::Folder { .. }) => part != path,
                    other => other.is_none(),
                };
                if path.ancestors().all(is_plain) {
                    done.push((bench.write(path.to_str().unwrap(), [*content]).0, before));
                }
            }
            Step::PersonEdits => {
                fs::write(bench.root.join("shared"), format!("person {number}\n{}", bench.read("shared")))
                    .unwrap();
                fs::write(bench.root.join("mine"), number.to_string()).unwrap();
            }
            Step::UndoLast(count, twice) => {
                let last = done.split_off(done.len().saturating_sub(*count));
                let Some((_, then)) = last.first() else { continue };
                let expected = with_persons_work(then.clone(), &before);
                let selection = Selection::Calls(last.iter().map(|(call, _)| *call).collect());
                // The person unticks their own files in the list.
                let mut files = bench.tracker.plan(&selection).unwrap().files;
                files.retain(|file| !file.path.starts_with("mine"));
                assert!(
                    !files.iter().any(|file| matches!(file.action, UndoAction::Conflict { .. })),
                    "{files:?}"
                );
                let report = bench.tracker.undo(1, &selection, &files).unwrap();
                assert_same(&bench.tree(), &expected, "undo");
                if let Some(undo) = report.id.filter(|_| *twice) {
                    let redo = bench.undo_selection(&Selection::Undo(undo));
                    assert_same(&bench.tree(), &before, "redo");
                    bench.undo_selection(&Selection::Undo(redo.id.unwrap()));
                    assert_same(&bench.tree(), &expected, "undo again");
                }
            }
            Step::NewProcess => bench.reopen(),
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn undo_returns_the_tree_of_the_model(steps in prop::collection::vec(step(), 1..14)) {
        play(&steps);
    }
}
