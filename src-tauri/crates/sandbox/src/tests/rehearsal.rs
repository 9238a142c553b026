use belay_protocol::ChangeKind::{self, Created, Deleted, Mode, Modified};

use super::*;
use crate::{Changes, Rehearsal};

const TREE: &str =
    "mkdir -p dir/sub; echo -n a > a; echo -n b > dir/b; echo -n c > dir/sub/c; ln -s dir link";

fn rehearse(world: &World, script: &str) -> (Rehearsal, bool, String) {
    let rehearsal = world.sandbox.rehearsal(world.grants.clone(), world.hides.clone()).unwrap();
    let (succeeded, output) = Running::start(&rehearsal, world.launch(script)).finish();
    (rehearsal, succeeded, output)
}

#[track_caller]
fn changes(world: &World, script: &str) -> Changes {
    let (rehearsal, succeeded, output) = rehearse(world, script);
    assert!(succeeded, "{script}: {output}");
    rehearsal.changes().unwrap()
}

#[test]
fn changes_are_listed_and_the_project_is_untouched() {
    assert!(crate::can_rehearse());
    let world = World::laid_out("home/a,b:c", "home/data");
    world.outside(TREE);
    let state = || world.listing() + &world.outside("cat a dir/b dir/sub/c");
    let before = state();
    let check = |script: &str, expected: &[(&str, ChangeKind, &str, &str)]| {
        let expected = expected.iter().map(|&(path, kind, before, after)| crate::Change {
            path: path.into(),
            kind,
            before: Some(before.into()),
            after: Some(after.into()),
        });
        assert_eq!(changes(&world, script), Changes { files: expected.collect(), cut: false }, "{script}");
        assert_eq!(state(), before);
    };
    check("touch a; echo -n b > dir/b; touch gone; rm gone", &[]);
    check(
        "sed -i s/a/x/ a; echo -n n > dir/new",
        &[("a", Modified, "a", "x"), ("dir/new", Created, "", "n")],
    );
    check("chmod +x a; chmod 0 dir/b", &[("a", Mode, "a", "a"), ("dir/b", Mode, "b", "b")]);
    check("mv a z", &[("a", Deleted, "a", ""), ("z", Created, "", "a")]);
    check("rm -r dir", &[("dir/b", Deleted, "b", ""), ("dir/sub/c", Deleted, "c", "")]);
    check("rm -r dir; mkdir -p dir/sub; echo -n b > dir/b", &[("dir/sub/c", Deleted, "c", "")]);
    check(
        "rm -r dir/sub; echo -n f > dir/sub",
        &[("dir/sub", Created, "", "f"), ("dir/sub/c", Deleted, "c", "")],
    );
    check(
        "rm link; mkdir link; echo -n x > link/b",
        &[("link", Deleted, "dir", ""), ("link/b", Created, "", "x")],
    );
    check("ln -sf dir/b a; mkfifo pipe", &[("a", Modified, "a", "dir/b")]);
    check("mkdir .belay; echo -n x > .belay/s; chmod 0 .belay", &[(".belay/s", Created, "", "x")]);
}

#[test]
fn changes_are_bounded() {
    let world = World::new();
    let many = changes(&world, "truncate -s 10G 0-huge; touch {1..1001}");
    assert_eq!((many.files.len(), many.cut, &many.files[0].after), (1000, true, &None));
    let large = changes(&world, "truncate -s 1M {1..20}");
    assert_eq!(large.files.iter().filter(|file| file.after.is_some()).count(), 16);
}

#[test]
fn a_rehearsal_reaches_nothing_else_and_says_when_it_is_the_cause() {
    let mut world = World::new();
    world.outside(&format!("{TREE}; mkdir ~/shared; echo $SECRET > .env"));
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    world.grants = SandboxGrants { ports: vec![port], writable: vec!["~/shared".into()], env_files: vec![] };
    for (script, why) in [
        ("touch ~/shared/x", "outside the project"),
        (&format!("true < /dev/tcp/127.0.0.1/{port}"), "no network"),
        ("cat .env", "secret files"),
        ("rm -f .env", "the real command can"),
        ("perl -e 'rename(q(dir), q(new)) or die $!'", "rename a folder"),
    ] {
        let (rehearsal, succeeded, output) = rehearse(&world, script);
        assert!(
            !succeeded && rehearsal.explain_failure(&output).unwrap().contains(why),
            "{script}: {output}"
        );
    }
}

#[test]
fn a_rehearsal_leaves_no_trace() {
    let world = World::new();
    world.outside("git init -q; echo $SECRET > .env; echo a > a; git add a; git commit -qm first");
    let state = || world.listing() + &world.outside("cksum .git/index");
    let before = state();
    let (rehearsal, succeeded, output) =
        rehearse(&world, "touch /tmp/mark; echo b > a; git add -A; git commit -qm next");
    assert!(succeeded, "{output}");
    let outer = rehearsal.confine(world.launch("")).unwrap().launch;
    let run_folder = Path::new(&outer.arguments[3]).parent().unwrap();
    assert!(run_folder.exists());
    drop(rehearsal);
    assert!(!run_folder.exists());
    assert_eq!(state(), before);
    world.works("test ! -e /tmp/mark");
}
