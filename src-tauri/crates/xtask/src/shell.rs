//! Running other programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub type Result = std::result::Result<(), Box<dyn std::error::Error>>;

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(3).unwrap_or(Path::new(".")).to_owned()
}

pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// A command of plain words, to be run in the repository's root.
pub fn command(line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = match words.next().unwrap_or_default() {
        "npm" if cfg!(windows) => Command::new("npm.cmd"),
        program => Command::new(program),
    };
    command.args(words).current_dir(root());
    // Cargo sets these for xtask itself. Build scripts that watch them would run again each time.
    for (name, _) in std::env::vars_os() {
        if name
            .to_str()
            .is_some_and(|name| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_"))
        {
            command.env_remove(name);
        }
    }
    command
}

pub fn run(command: &mut Command) -> Result {
    let words = std::iter::once(command.get_program()).chain(command.get_args());
    let line = words.map(|word| word.to_string_lossy()).collect::<Vec<_>>().join(" ");
    eprintln!("$ {line}");
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("`{line}` failed ({status}).").into()),
        Err(error) => Err(format!("`{line}` could not start: {error}.").into()),
    }
}

pub fn succeeds(line: &str) -> bool {
    command(line).stdout(Stdio::null()).stderr(Stdio::null()).status().is_ok_and(|status| status.success())
}

pub fn is_on_path(program: &str) -> bool {
    std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
        .any(|folder| folder.join(program).is_file())
}
