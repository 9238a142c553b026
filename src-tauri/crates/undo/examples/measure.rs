//! Measures tracking in a generated tree: `cargo run --release -p belay-undo --example measure 20000`.

use std::error::Error;
use std::fs;
use std::time::{Duration, Instant};

use belay_protocol::{EntryId, Tracking};
use belay_undo::{History, Limits, Tracker, Watch};

const FILES_PER_FOLDER: u32 = 20;
const ROUNDS: u32 = 500;

fn main() -> Result<(), Box<dyn Error>> {
    let files: u32 = std::env::args().nth(1).ok_or("how many files?")?.parse()?;
    let scratch = tempfile::tempdir()?;
    let root = scratch.path().join("project");
    let mut bytes = 0;
    for file in 0..files {
        let folder = file / FILES_PER_FOLDER;
        let folder = root.join(format!("package{}/module{folder}", folder / 50));
        let text =
            String::from_iter((0..50).map(|line| format!("let value{line} = compute({file}, {line});\n")));
        bytes += text.len();
        fs::create_dir_all(&folder)?;
        fs::write(folder.join(format!("file{file}.rs")), text)?;
    }
    println!("{files} files, {} MB; peak memory so far {}", bytes / 1_000_000, peak_memory());

    let snapshot = |name: &str| -> Result<Tracker, Box<dyn Error>> {
        let start = Instant::now();
        let tracker = Tracker::new(History::open(scratch.path().join("data"), Limits::default())?, &root);
        if tracker.wait_ready(Duration::MAX) != Tracking::Ready {
            return Err(format!("{:?}", tracker.state()).into());
        }
        let (time, stored) = (start.elapsed(), tracker.history().used_bytes()? as f64 / 1e6);
        println!("{name}: {time:.0?}, {stored:.1} MB stored, peak memory {}", peak_memory());
        Ok(tracker)
    };
    let tracker = snapshot("first snapshot")?;

    let file = root.join("package0/module0/file0.rs");
    let measure =
        |name: &str, begin: &dyn Fn(EntryId) -> belay_undo::Result<Watch>| -> Result<(), Box<dyn Error>> {
            let mut times = Vec::new();
            for message in 0..ROUNDS {
                let start = Instant::now();
                let watch = begin(EntryId { conversation: 1, message, block: 0 })?;
                let before = start.elapsed();
                fs::write(&file, format!("{name} {message}\n"))?;
                let start = Instant::now();
                assert_eq!(watch.finish()?.total, 1);
                times.push(before + start.elapsed());
            }
            times.sort();
            let at = |percent: usize| times[times.len() * percent / 100];
            println!("{name}: median {:.2?}, 90th percentile {:.2?}, 99th {:.2?}", at(50), at(90), at(99));
            Ok(())
        };
    measure("command", &|call| tracker.before_command(call))?;
    measure("write", &|call| tracker.before_writes(call, std::slice::from_ref(&file)))?;
    drop(tracker);
    snapshot("later snapshot").map(drop)
}

fn peak_memory() -> String {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap_or("unknown").trim().into()
}
