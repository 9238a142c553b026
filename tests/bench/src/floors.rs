//! What the work costs with no agent around it.

use std::time::Instant;

use portable_pty::{CommandBuilder, PtySize, native_pty_system};

use crate::rounds::millis;

/// Runs a command in bash on a terminal, whose reader does nothing.
pub fn on_bare_terminal(command: &str) -> f64 {
    let started = Instant::now();
    let terminal =
        native_pty_system().openpty(PtySize { rows: 40, cols: 160, ..PtySize::default() }).unwrap();
    let mut bash = CommandBuilder::new("bash");
    bash.args(["-c", command]);
    let mut child = terminal.slave.spawn_command(bash).unwrap();
    drop(terminal.slave);
    let mut reader = std::io::BufReader::with_capacity(1 << 16, terminal.master.try_clone_reader().unwrap());
    std::io::copy(&mut reader, &mut std::io::sink()).unwrap();
    assert!(child.wait().unwrap().success());
    millis(started.elapsed())
}
