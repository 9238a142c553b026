//! Chores. This has no dependencies, so that it starts at once on a fresh machine.

mod install;
mod package;
mod shell;

use std::process::ExitCode;

use crate::install::Needs;
use crate::shell::{Result, command, run};

const USAGE: &str = "\
cargo xtask run [ARGUMENTS]   build and open the window; with no display, play the tour here
cargo xtask test              formatting, lints, types and all tests
cargo xtask bench [--help]    time Belay, and any peers, on scripted work
cargo xtask package           build this system's installers
cargo xtask types             write the window's types from the protocol crate";

fn main() -> ExitCode {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let done = match arguments.split_first().map(|(task, rest)| (task.as_str(), rest)) {
        Some(("run", rest)) => open(rest),
        Some(("test", [])) => test(),
        Some(("bench", rest)) => bench(rest),
        Some(("package", [])) => install::system_packages(Needs::Window)
            .and_then(|()| install::node_packages())
            .and_then(|()| package::package()),
        Some(("types", [])) => types(),
        _ => Err(USAGE.into()),
    };
    match done {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
    }
}

fn open(arguments: &[String]) -> Result {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        eprintln!("There is no display, so the tour will play in this terminal.");
        install::system_packages(Needs::CommandLine)?;
        return run(&mut command("cargo run --release --locked --package belay -- tour"));
    }
    install::system_packages(Needs::Window)?;
    install::node_packages()?;
    // From the caller's folder, so that a relative path means what they meant.
    let mut open = command("cargo run --release --locked --package belay-desktop --");
    run(open.args(arguments).current_dir(std::env::current_dir()?))
}

fn test() -> Result {
    install::system_packages(Needs::Tests)?;
    install::rust_components()?;
    install::node_packages()?;
    [
        "cargo fmt --all --check",
        "npm run --silent lint",
        "npm run --silent check",
        "npm run --silent test",
        "cargo clippy --workspace --all-targets --locked -- -D warnings",
        // With the tests, so that both programs are built from the same features.
        "cargo build --workspace --all-targets --locked",
        "cargo test --workspace --all-targets --locked --no-fail-fast",
    ]
    .into_iter()
    .try_for_each(|line| run(&mut command(line)))
}

fn bench(arguments: &[String]) -> Result {
    install::system_packages(Needs::Tests)?;
    install::node_packages()?;
    run(command(package::BUILD).args(["--bins", "--example", "empty-window"]))?;
    // Apart, or the harness would add its own features to the product's libraries. It only waits, so
    // it need not be optimised.
    run(&mut command("cargo build --locked --workspace --bin belay-bench --bin mcp-fixture"))?;
    let mut bench = std::process::Command::new(shell::target().join("debug/belay-bench"));
    run(bench.arg("--programs").arg(shell::target().join("release")).args(arguments))
}

fn types() -> Result {
    let mut print = command("cargo run --quiet --package belay-protocol --example typescript");
    let output = print.stderr(std::process::Stdio::inherit()).output()?;
    if !output.status.success() {
        return Err("The protocol crate does not build.".into());
    }
    Ok(std::fs::write(shell::root().join("ui/src/backend/protocol.ts"), output.stdout)?)
}
