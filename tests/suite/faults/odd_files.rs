//! The file tools on what is no ordinary file, through the real program, with its memory and time capped.

use std::ffi::OsStr;
use std::fs::{File, Permissions};
use std::io::Write;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::time::Duration;

use belay_seeded::soak;
use belay_tests::*;
use serde_json::{Value, json};

use super::{assert_ends, finished};

/// Of data, with the stacks of all threads.
const MOST_BYTES: u64 = 256_000_000;
/// Only so that a call that waits for ever fails in place of hanging.
const PATIENCE: Duration = Duration::from_secs(120);

/// As a user who is not root, for whom a file's mode counts.
async fn capped(scratch: &Scratch, tool: &str, input: Value) -> (Option<i32>, String) {
    let mut command = scratch.command("prlimit");
    command.arg(format!("--data={MOST_BYTES}")).args(["unshare", "--map-user=1000"]).arg(program("belay"));
    command.args(["call", "--mode", "bypass", tool, &input.to_string()]);
    tokio::time::timeout(PATIENCE, finished(command)).await.unwrap_or_else(|_| panic!("{tool} {input} hangs"))
}

async fn read_grep_and_edit(scratch: &Scratch, path: &str) -> [(Option<i32>, String); 3] {
    let edit = json!({"file_path": path, "old_string": "needle", "new_string": "thread"});
    [
        capped(scratch, "Read", json!({"file_path": path})).await,
        capped(scratch, "Grep", json!({"pattern": "needle", "path": path})).await,
        capped(scratch, "Edit", edit).await,
    ]
}

#[tokio::test]
async fn what_cannot_be_read_is_refused_with_the_reason_and_spoils_no_search() {
    let scratch = Scratch::default();
    assert!(scratch.command("mkfifo").arg("pipe").status().await.unwrap().success());
    for (link, target) in [("loop", "pool"), ("pool", "loop"), ("device", "/dev/zero"), ("here", ".")] {
        symlink(target, scratch.project.join(link)).unwrap();
    }
    scratch.write("closed", "needle");
    std::fs::set_permissions(scratch.project.join("closed"), Permissions::from_mode(0o200)).unwrap();
    scratch.write("plain", "needle");

    for (path, reason) in [
        ("pipe", "pipe, socket or device"),
        ("device", "pipe, socket or device"),
        ("loop", "symbolic links"),
        ("closed", "Permission denied"),
    ] {
        for answer in read_grep_and_edit(&scratch, path).await {
            assert_ends(&answer, 1, reason);
        }
    }
    let search = capped(&scratch, "Grep", json!({"pattern": "needle"})).await;
    ["plain", "closed"].iter().for_each(|part| assert_ends(&search, 0, part));
}

#[tokio::test]
async fn a_name_that_is_not_utf8_is_found_and_edited_under_the_name_that_is_shown() {
    let (scratch, name) = (Scratch::default(), OsStr::from_bytes(b"caf\xe9.txt"));
    scratch.write(name, "needle");
    assert_ends(&capped(&scratch, "Grep", json!({"pattern": "needle"})).await, 0, "caf\u{fffd}.txt");

    let [read, grep, edit] = read_grep_and_edit(&scratch, "caf\u{fffd}.txt").await;
    assert_ends(&read, 0, "1|needle");
    assert_ends(&grep, 0, "needle");
    assert_ends(&edit, 0, "caf");
    assert_eq!(
        (scratch.read(name).as_str(), std::fs::read_dir(&scratch.project).unwrap().count()),
        ("thread", 1)
    );
    assert_ends(&finished(scratch.belay(&["undo"])).await, 0, "restored");
    assert_eq!(scratch.read(name), "needle");
}

#[tokio::test]
async fn a_file_of_two_gigabytes_is_never_held() {
    let scratch = Scratch::default();
    scratch.write("huge", "a line of text\n".repeat(100_000));
    // The rest is one line of NULs, which takes no room on the disk.
    File::options().write(true).open(scratch.project.join("huge")).unwrap().set_len(2_000_000_000).unwrap();

    let [read, grep, edit] = read_grep_and_edit(&scratch, "huge").await;
    assert_ends(&read, 0, "Continue with offset");
    assert!(grep.1.contains("a line is over 32 MB"), "{grep:?}");
    assert_ends(&edit, 1, "at most 32 MB");
    let across_lines = capped(&scratch, "Grep", json!({"pattern": "needle", "multiline": true})).await;
    assert!(across_lines.1.contains("too large for multiline"), "{across_lines:?}");
}

/// `BELAY_SOAK=50` makes it two gigabytes.
#[tokio::test]
async fn the_last_line_of_a_streamed_file_is_found_and_read() {
    let (scratch, megabytes) = (Scratch::default(), 40 * soak());
    let (mut file, megabyte) =
        (File::create(scratch.project.join("log")).unwrap(), format!("{:999}\n", "hay").repeat(1000));
    (0..megabytes).for_each(|_| file.write_all(megabyte.as_bytes()).unwrap());
    file.write_all(b"needle\n").unwrap();

    let last = megabytes * 1000 + 1;
    assert_ends(&capped(&scratch, "Grep", json!({"pattern": "needle"})).await, 0, &format!("{last}"));
    let read = capped(&scratch, "Read", json!({"file_path": "log", "offset": last})).await;
    assert_ends(&read, 0, &format!("{last}|needle"));
}
