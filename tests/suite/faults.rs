//! Nothing is lost when the process is killed, the disk fails, or a file or a provider misbehaves.
//!
//! `BELAY_SOAK=40` makes the seeded tests forty times as long.

mod databases;
#[cfg(target_os = "linux")]
mod disks;
#[cfg(target_os = "linux")]
mod escapes;
mod exports;
mod folders;
mod kills;
#[cfg(target_os = "linux")]
mod leaks;
#[cfg(target_os = "linux")]
mod odd_files;
mod saved_forms;
mod streams;

use tokio::process::Command;

/// The exit code, and all that was printed.
async fn finished(mut command: Command) -> (Option<i32>, String) {
    let output = command.output().await.unwrap();
    (output.status.code(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[track_caller]
fn assert_ends((code, printed): &(Option<i32>, String), expected: i32, part: &str) {
    assert!(
        *code == Some(expected) && printed.contains(part),
        "expected {expected} and {part:?}, got {code:?}: {printed}"
    );
}

#[track_caller]
fn assert_is_text(printed: &str, from: &str) {
    let is_live =
        |character: char| character.is_control() && !"\n\t".contains(character) || character == '\u{202e}';
    assert!(printed.contains("MARK") && !printed.contains(is_live), "{from}: {printed:?}");
}
