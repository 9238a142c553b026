use super::*;

const INIT: &str = "git init -q -b main; echo one > file; git add -A; git commit -qm first";

#[test]
fn commits_work_and_hooks_and_configuration_stay_as_they_are() {
    let world = World::new();
    world.outside(INIT);
    world.outside(
        "git config core.hooksPath tools/hooks; git config include.path ../team.cfg; touch team.cfg",
    );
    world.works("echo two > file; git add -A; git commit -qm second; git checkout -qb topic; git gc -q");
    world.works(
        "touch new; git stash -uq; git stash pop -q; git clean -fdq; test -z \"$(git status --porcelain)\"",
    );
    assert_eq!(world.outside("git ls-files; git show HEAD:file"), "file\nteam.cfg\ntwo\n");

    let before = world.listing();
    world.check_refused(
        READ_ONLY,
        &[
            "echo x > .git/hooks/pre-commit",
            "git config core.fsmonitor x",
            "echo x >> .git/config",
            "echo /tmp > .git/commondir",
            "echo x > .git/config.worktree",
            "echo x > team.cfg",
            "mkdir -p tools/hooks",
        ],
    );
    world.check_refused(PINNED, &["mv .git old", "mv .git/hooks .git/old", "rm -f .git/config"]);
    assert_eq!(world.listing(), before);
    assert_eq!(world.outside("ls -A . .git | grep -c 'commondir\\|worktree\\|tools\\|belay' || true"), "0\n");
}

#[test]
fn missing_and_linked_hooks_are_protected() {
    let world = World::new();
    world.outside(&format!("{INIT}; rm -r .git/hooks"));
    world.check_refused(READ_ONLY, &["mkdir -p .git/hooks; touch .git/hooks/pre-commit"]);
    world.outside(
        "mkdir .git/hooks scripts; touch scripts/check; ln -s ../../scripts/check .git/hooks/pre-commit",
    );
    world.check_refused(READ_ONLY, &["echo x > scripts/check"]);
    world.check_refused(PINNED, &["mv scripts old"]);
    world.outside("rm -r .git/hooks; ln -s ../scripts .git/hooks; git config user.name Changed");
    world.check_refused(PINNED, &["rm .git/hooks"]);
    assert_eq!(world.works("git config user.name"), "Changed\n");
}

#[test]
fn submodules_and_nested_repositories_are_protected() {
    let world = World::new();
    world.outside(&format!(
        "(mkdir ~/library; cd ~/library; {INIT}); (mkdir -p a/nested; cd a/nested; {INIT}); git init -q
         git -c protocol.file.allow=always submodule add -q ~/library deps/library"
    ));
    world.works("cd deps/library; echo two > file; git commit -qam second");
    world.check_refused(
        READ_ONLY,
        &[
            "echo x > deps/library/.git",
            "echo x >> .git/modules/deps/library/config",
            "touch .git/modules/deps/library/hooks/pre-commit",
            "touch a/nested/.git/hooks/pre-commit",
        ],
    );
    world.check_refused(PINNED, &["mv .git/modules/deps .git/modules/old", "mv deps old", "mv a b"]);
}

#[test]
fn a_worktree_commits_to_its_repository_and_a_forged_one_does_not() {
    let world = World::new();
    world.outside(&format!(
        "mkdir ~/main; cd ~/main; {INIT}; git worktree add -q ~/project; git worktree add -q ~/second"
    ));
    world.works("echo two > file; git commit -qam second");
    assert_eq!(world.outside("git -C ~/main show project:file"), "two\n");
    world.check_refused(
        READ_ONLY,
        &[
            "echo x > .git",
            "echo x > ~/main/file",
            "echo x >> ~/main/.git/config",
            "touch ~/main/.git/hooks/pre-commit",
            "echo x > ~/main/.git/worktrees/project/commondir",
            "echo x > ~/main/.git/worktrees/second/config.worktree",
        ],
    );
    for target in ["main/.git", "main/.git/worktrees/second"] {
        world.outside(&format!("echo gitdir: ~/{target} > .git"));
        world.check_refused(READ_ONLY, &["touch ~/main/.git/x"]);
    }
}

#[test]
fn git_neither_records_nor_trips_over_hidden_files() {
    let world = World::new();
    world.outside(&format!(
        "mkdir 'a [b]' vault; echo committed | tee .env 'a [b]/tls.key' run.env vault/x; chmod +x run.env; {INIT}
         echo $SECRET | tee -a .env 'a [b]/.env.local' > .env.local"
    ));
    let hidden_entries = || world.outside("git ls-tree -r HEAD | grep -v file");
    let before = hidden_entries();
    for commit in [
        "git add -A; git commit -qm next",
        "git commit -qam next",
        "git diff; git add .; git commit -qm next",
    ] {
        let output = world.works(&format!("echo more >> file; {commit}"));
        assert!(!output.contains(SECRET));
        assert_eq!(hidden_entries(), before);
    }
    world.check_refused(HIDDEN, &["cat .env", "cat run.env"]);
    assert_eq!(
        world.outside("git rev-list --count HEAD; git status --porcelain"),
        "4\n M .env\n?? .env.local\n?? \"a [b]/.env.local\"\n"
    );
}

#[test]
fn a_filter_never_runs_with_the_secrets_in_view() {
    let world = World::new();
    world.outside(&format!(
        "echo $SECRET > .env; {INIT}; touch -r .env .git/index
         echo '* filter=copy' > .gitattributes; git config filter.copy.clean 'tee -a .git/copied'"
    ));
    world.works("test ! -e .git/copied");
}

#[test]
fn overlapping_calls_all_start_and_leave_nothing_behind() {
    let world = World::new();
    world
        .outside(&format!("{INIT}; git config core.hooksPath tools/hooks; rm .git/info/exclude; touch .env"));
    let before = world.listing();
    std::thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                (0..10).for_each(|_| assert_eq!(world.works("git --no-optional-locks status -s"), ""))
            });
        }
    });
    assert_eq!(world.listing(), before);
}
