//! Damage done by the shell is taken back byte for byte.

use super::*;

const PROJECT: &str = r"
    mkdir -p src/deep/er build docs empty secrets
    printf 'one\ntwo\nthree\n' > src/a.txt
    printf 'crlf\r\nno end' > src/deep/b.txt
    printf '\0\1\2\377' > src/deep/er/c.bin
    seq 50000 > src/long.txt
    : > src/nothing
    echo 'echo hi' > run.sh; chmod 755 run.sh
    echo source > build/rules.txt
    echo guide > docs/guide.md; chmod 750 docs
    ln -s src/a.txt link; ln -s nowhere dangling; ln -s src folder-link
    printf '.env\nsecrets/\n*.log\n' > .gitignore
    echo KEY=1 > .env; chmod 600 .env
    echo pem > secrets/key.pem; echo line > run.log
";
const COMMIT: &str = "git init -q; git add -A; git commit -qm first";
const UNCOMMITTED: &str = "echo four >> src/a.txt; mkdir notes; echo draft > notes/new.md; rm docs/guide.md";

/// Runs the command, undoes it, and undoes the undo: in this process, then as a new one.
#[track_caller]
fn check(setup: &str, script: &str) {
    let mut bench = Bench::new(setup);
    let before = bench.tree();
    for fresh in [false, true] {
        let (call, changes) = bench.command(script);
        let after = bench.tree();
        assert!(changes.observed && changes.total > 0 && after != before, "{script}");
        if fresh {
            bench.reopen();
        }
        let undo = bench.undo(&[call]);
        assert_same(&bench.tree(), &before, script);
        let redo = bench.undo_selection(&Selection::Undo(undo.id.unwrap()));
        assert_same(&bench.tree(), &after, script);
        bench.undo_selection(&Selection::Undo(redo.id.unwrap()));
        assert_same(&bench.tree(), &before, script);
    }
}

#[test]
fn shell_damage_is_undone_with_and_without_git() {
    for script in [
        "rm -rf src docs empty secrets .env link dangling folder-link build",
        "sed -i.bak s/one/1/ src/a.txt .env",
        "mv src lib; mv run.sh lib/deep/; mv .env docs/env",
        "mv src swap; mv docs src; mv swap docs; echo more >> docs/deep/b.txt",
        "chmod 644 run.sh .env; chmod -R go-rx src; chmod 700 empty",
        "echo x > src/a.txt; chmod -R a-w src",
        "mkdir -p new/nested/empty; echo x > new/nested/file; cp -R src new/copy",
        "rm -r src; echo file > src; rm run.sh; mkdir run.sh; echo x > run.sh/inside",
        "rm -r src; ln -s docs src; rm link; echo real > link; ln -sf run.sh dangling",
        "rm -r src; ln -s src src",
        "echo through > link; echo through > folder-link/deep/b.txt",
        "echo changed > secrets/key.pem; : > run.log; : > src/long.txt",
        "rm .gitignore; echo x > .env",
        "echo build >> .gitignore; rm build/rules.txt",
        "cp -p src/a.txt ../same; tr o 0 < ../same > src/a.txt; touch -r ../same src/a.txt",
    ] {
        check(&format!("{PROJECT}\n{UNCOMMITTED}"), script);
        check(&format!("{PROJECT}\n{COMMIT}\n{UNCOMMITTED}"), script);
    }
}

#[test]
fn git_damage_is_undone() {
    for script in
        ["git reset -q --hard", "git clean -qfdx", "git checkout -q . && git clean -qfdx", "git stash -qa"]
    {
        check(&format!("{PROJECT}\n{COMMIT}\n{UNCOMMITTED}"), script);
    }
}

#[test]
fn the_whole_project_comes_back() {
    check(PROJECT, "cd ..; rm -rf project");
    check(PROJECT, "cd ..; rm -rf old; mv project old; mkdir project; echo x > project/other");
}

#[test]
#[cfg(target_os = "linux")]
fn names_that_are_not_utf8_stay_apart() {
    let setup =
        r#"echo 1 > "$(printf 'a\377')"; mkdir "$(printf 'a\376')"; echo 2 > "$(printf 'a\376/b\nc')""#;
    check(setup, "rm -r a*");
    assert_eq!(names(&Bench::new(setup).command("rm -r a*").1), ["a\\xFE/b\nc", "a\\xFF"]);
}

#[test]
fn writes_through_hard_links_are_seen() {
    check("echo one > a; ln a ../outside", "echo two >> ../outside");
    check("mkdir d; echo one > a; ln a d/b", "echo two >> d/b");

    let bench = Bench::new("mkdir d; echo one > a");
    assert_eq!(names(&bench.command("ln a d/b; echo two >> d/b").1), ["a", "d/b"]);

    let bench = Bench::new("echo one > a");
    let mut watch = bench.tracker.before_command(bench.next_call()).unwrap();
    watch.may_make_hard_links();
    bench.shell("ln a ../outside; echo two >> ../outside");
    assert_eq!(names(&watch.finish().unwrap()), ["a"]);
}

#[test]
fn a_new_or_moved_folder_is_watched_from_then_on() {
    let bench = Bench::new("mkdir -p a/b ../far/away; echo 1 > a/b/f");
    bench.command("mv a c; mkdir -p a/b; mv ../far near");
    let (_, changes) = bench.command("echo 2 > c/b/f; echo 3 > a/b/g; echo 4 > near/away/h");
    assert_eq!(names(&changes), ["a/b/g", "c/b/f", "near/away/h"]);
    bench.command("mv c ../gone");
    assert_eq!(bench.command("echo 5 > ../gone/b/f").1.total, 0);
}

#[test]
fn a_command_is_not_blamed_for_what_came_before() {
    let bench = Bench::new("echo 1 > a; echo 1 > b");
    assert_eq!(
        bench.command("cat a b; touch a; echo x > t; rm t").1,
        Changes { observed: true, ..Changes::default() }
    );
    bench.shell("echo person > a; echo person > b");
    let (call, changes) = bench.command("rm b");
    assert_eq!(names(&changes), ["b"]);
    bench.undo(&[call]);
    assert_eq!([bench.read("a"), bench.read("b")], ["person\n", "person\n"]);
}

#[test]
fn a_write_is_undone_with_the_folders_that_it_made() {
    let bench = Bench::new("");
    let (call, changes) = bench.write("a/b/c.txt", "new\n");
    assert_eq!((names(&changes), changes.observed), (vec!["a/b/c.txt"], false));
    assert_eq!(bench.undo(&[call]).undone, ["a/b/c.txt"]);
    assert_eq!(bench.tree(), Tree::new());
}
