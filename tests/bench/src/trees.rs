//! Projects to measure on.

use std::path::Path;

use belay_tests::Scratch;

pub const NEEDLE: &str = "reconcile_ledger_entries";

pub fn source_file(number: usize, functions: usize) -> String {
    let function = |index| {
        let factor = (number * 31 + index * 17) % 997;
        format!(
            "pub fn step_{number}_{index}(input: u64) -> u64 {{\n    input.wrapping_mul({factor}) ^ {index}\n}}\n\n"
        )
    };
    format!("// file {number}\n{}", String::from_iter((0..functions).map(function)))
}

/// Files of about 2 KB, a hundred to a folder, in a git repository.
pub fn generated(files: usize) -> Scratch {
    let scratch = Scratch::default();
    for number in 0..files {
        scratch.write(file_name(number), source_file(number, 25));
    }
    finish(scratch)
}

pub fn file_name(number: usize) -> String {
    format!("src/part_{}/module_{}/file_{number}.rs", number / 2000, number / 100)
}

pub fn copies_of(tree: &Path, copies: usize) -> Scratch {
    let scratch = Scratch::default();
    for file in ignore::Walk::new(tree).flatten().filter(|entry| entry.path().is_file()) {
        let (name, content) = (file.path().strip_prefix(tree).unwrap(), std::fs::read(file.path()).unwrap());
        (0..copies).for_each(|copy| scratch.write(Path::new(&format!("copy_{copy}")).join(name), &content));
    }
    finish(scratch)
}

pub fn megabytes_in(folder: &Path) -> f64 {
    let files = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    files.filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum::<u64>() as f64 / 1e6
}

fn finish(scratch: Scratch) -> Scratch {
    scratch.write("src/ledger.rs", format!("fn {NEEDLE}() {{}}\n"));
    let mut git = scratch.command("git").into_std();
    assert!(git.args(["init", "--quiet"]).status().unwrap().success());
    scratch
}
