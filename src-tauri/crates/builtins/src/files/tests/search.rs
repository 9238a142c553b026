use serde_json::{Value, json};

use super::project::Project;

fn sample() -> Project {
    Project::with(&[
        (".ci/job.yml", b"stage: lint\n"),
        (".git/job.yml", b"stage: git\n"),
        (".gitignore", b"out/\n*.log\n"),
        ("out/app.js", b"built\n"),
        ("out/run.log", b"built\n"),
        ("debug.log", b"logged\n"),
        ("app/[id]/page.tsx", b"let page;\n"),
        ("src/a.rs", b"let one;\nlet two;\n"),
        ("src/deep/b.rs", b"LET three;\n"),
        ("src/c.ts", b"let four;\n"),
    ])
}

#[test]
fn glob_finds_what_the_pattern_says() {
    let project = sample();
    for (pattern, found) in [
        ("**/*.rs", "src/a.rs\nsrc/deep/b.rs"),
        ("src/*.{rs,ts}", "src/a.rs\nsrc/c.ts"),
        ("./src/*", "src/a.rs\nsrc/c.ts\nsrc/deep/"),
        ("src/**", "src/a.rs\nsrc/c.ts\nsrc/deep/b.rs"),
        ("*/", ".ci/\napp/\nsrc/"),
        ("b.rs", "src/deep/b.rs"),
        ("app/[id]/*.tsx", "app/[id]/page.tsx"),
        (project.path("src/*.ts").to_str().unwrap(), "src/c.ts"),
        (".ci/*.yml", ".ci/job.yml"),
        ("**/*.yml", ".ci/job.yml"),
        ("out/app.js", "out/app.js"),
        ("out/*", "out/app.js\nout/run.log"),
        ("**/*.js", "[These are git-ignored; nothing else matched.]\nout/app.js"),
    ] {
        assert_eq!(project.glob(pattern), found, "{pattern}");
    }
    assert!(project.glob("**/*.py").starts_with("No files match"));
    assert!(project.call("Glob", json!({"pattern": "a{"})).unwrap_err().contains("not valid"));
    let detailed =
        project.call("Glob", json!({"pattern": "*.rs", "path": "src", "response_format": "detailed"}));
    assert!(detailed.unwrap().contains("a.rs (18 B, "));
}

#[track_caller]
fn check(project: &Project, input: Value, found: &str) {
    assert_eq!(project.grep(input), found);
}

#[test]
fn grep_filters_and_formats() {
    let project = &sample();
    check(project, json!({"pattern": "stage:"}), ".ci/job.yml\n1:stage: lint");
    check(
        project,
        json!({"pattern": "let t", "-i": true}),
        "src/a.rs\n2:let two;\nsrc/deep/b.rs\n1:LET three;",
    );
    check(project, json!({"pattern": "two", "-B": 1, "-n": false}), "src/a.rs\n-let one;\n:let two;");
    check(
        project,
        json!({"pattern": "one", "response_format": "detailed"}),
        "src/a.rs\n1:let one;\n2-let two;",
    );
    check(project, json!({"pattern": "one.*two", "multiline": true}), "src/a.rs\n1:let one;\n2:let two;");
    let counts = "[3 matches in 2 files.]\nsrc/a.rs:2\nsrc/c.ts:1";
    check(project, json!({"pattern": "let", "path": "src", "output_mode": "count"}), counts);
    for (mut input, files) in [
        (json!({"type": "rust"}), "src/a.rs\nsrc/deep/b.rs"),
        (json!({"type": "tsx"}), "app/[id]/page.tsx"),
        (json!({"glob": "*.{ts,tsx}"}), "app/[id]/page.tsx\nsrc/c.ts"),
        (json!({"glob": "*.rs, !deep/"}), "src/a.rs"),
        (json!({"glob": "src/*.rs", "path": "src"}), "src/a.rs"),
        (json!({"path": "src/c.ts"}), "src/c.ts"),
    ] {
        (input["pattern"], input["output_mode"]) = (json!("(?i)let"), json!("files_with_matches"));
        check(project, input, files);
    }
    assert!(project.call("Grep", json!({"pattern": "f("})).unwrap_err().contains("unclosed group"));
}

#[test]
fn grep_searches_ignored_files_only_when_they_are_named() {
    let project = &sample();
    check(
        project,
        json!({"pattern": "built"}),
        "No matches in 6 files. Left out as git-ignored: debug.log, out.",
    );
    check(project, json!({"pattern": "built", "path": "out"}), "out/app.js\n1:built\nout/run.log\n1:built");
    assert!(project.grep(json!({"pattern": "logged", "glob": "*.log"})).ends_with("debug.log\n1:logged"));
}

#[test]
fn ignore_rules_hold_outside_a_repository() {
    let project = Project::with(&[(".gitignore", b"out/\n"), ("src/out/a.js", b""), ("src/b.js", b"")]);
    assert_eq!(project.glob("src/**/*.js"), "src/b.js");
}

#[test]
fn grep_reads_files_as_they_were_saved() {
    let project = &Project::with(&[
        ("binary", b"n=1\0"),
        ("crlf", b"end\r\nnext\r\n"),
        ("gbk", b"// \xd5\xe2\xca\xc7\xd6\xd0\xce\xc4\xb5\xc4\xd7\xa2\xca\xcd note\n"),
        ("marked", b"\xef\xbb\xbftop\n"),
        ("utf16", b"\xff\xfen\0=\x001\0\n\0"),
    ]);
    check(project, json!({"pattern": "n=1"}), "utf16\n1:n=1");
    check(project, json!({"pattern": "^top"}), "marked\n1:top");
    check(project, json!({"pattern": "end$"}), "crlf\n1:end");
    check(project, json!({"pattern": "end\\nnext"}), "crlf\n1:end\n2:next");
    check(project, json!({"pattern": "d\\r"}), "crlf\n1:end");
    for pattern in ["note", "中文", "// .* note"] {
        check(project, json!({"pattern": pattern}), "gbk\n1:// 这是中文的注释 note");
    }
}

#[test]
fn a_long_line_shows_a_window_on_its_match() {
    for filler in ["a", "海"] {
        let line = format!("{}NEEDLE{}", filler.repeat(500_000), "b".repeat(500_000));
        let found = Project::with(&[("min.js", line.as_bytes())]).grep(json!({"pattern": "NEEDLE"}));
        assert!(
            found.starts_with("min.js\n1:[…]")
                && found.contains(&format!("{filler}NEEDLEb"))
                && found.len() < 400
        );
    }
}

#[test]
fn pages_follow_one_order_and_miss_nothing() {
    let names: Vec<String> = (0..12).map(|index| format!("d{}/f{index:02}", index / 5)).collect();
    let content = b"hit\nhit\nx\nx\nx\nhit\n";
    let project = &Project::with(&names.iter().map(|name| (name.as_str(), &content[..])).collect::<Vec<_>>());
    let hits = |text: &str| {
        text.lines().filter(|line| line.ends_with(":hit")).map(str::to_owned).collect::<Vec<_>>()
    };
    let page = |offset| project.grep(json!({"pattern": "hit", "-C": 1, "head_limit": 7, "offset": offset}));
    let paged: Vec<_> = (0..36).step_by(7).flat_map(|offset| hits(&page(offset))).collect();
    assert_eq!((paged.len(), paged), (36, hits(&project.grep(json!({"pattern": "hit"})))));
    let second = "[8-14 of 36 matches in 12 files. Narrow the search, or go on with offset=14.]\n\
                  d0/f02\n2:hit\n3-x\n--\n5-x\n6:hit\nd0/f03\n";
    assert!(page(7).starts_with(second), "{}", page(7));
    assert!(page(99).contains("past the end"));
    let last = project.call("Glob", json!({"pattern": "**/f*", "offset": 10})).unwrap();
    assert_eq!(last.replace('\\', "/"), "[11-12 of 12 files.]\nd2/f10\nd2/f11");
}

#[test]
fn grep_leaves_secrets_out_and_says_so() {
    let project = &Project::with(&[(".env", b"KEY=canary\n"), ("a", b"KEY\n")]);
    check(project, json!({"pattern": "KEY"}), "[Left out as protected: .env.]\na\n1:KEY");
    assert_eq!(project.grep(json!({"pattern": "canary"})), project.grep(json!({"pattern": "other"})));
    assert!(!project.grep(json!({"pattern": "KEY", "glob": ".env"})).contains("canary"));
}

#[cfg(unix)]
#[test]
fn no_link_is_followed_out() {
    let (project, outside) = (Project::with(&[("a", b"")]), Project::with(&[("secret", b"canary")]));
    std::os::unix::fs::symlink(outside.path(""), project.path("folder")).unwrap();
    std::os::unix::fs::symlink(outside.path("secret"), project.path("file")).unwrap();
    check(&project, json!({"pattern": "canary"}), "No matches in 1 file.");
    assert_eq!(project.glob("**/*"), "a\nfile\nfolder");
}
