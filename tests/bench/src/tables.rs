//! The measurements through `belay run`, a table each.

use std::path::Path;

use belay_tests::Scratch;

use crate::agents::{Agent, Work};
use crate::floors::on_bare_terminal;
use crate::print::{print_head, print_row};
use crate::rounds::{SAMPLES, Step, median, play, repeated};
use crate::trees::{self, NEEDLE, file_name};

/// Prints 110 MB.
pub const FLOOD: &str = "seq -f 'test case number %.0f passed ... ok' 3000000";
const PASSES: usize = 3;
const LONG_CONVERSATION: usize = 300;

fn read(number: usize) -> Step {
    (Work::Read(file_name(number)), format!("step_{number}_24"))
}

fn edit(number: usize) -> Step {
    (
        Work::Edit { file: file_name(number), old: format!("// file {number}"), new: "// edited".into() },
        String::new(),
    )
}

fn writing_command(number: usize) -> Step {
    (Work::Run(format!("date +%N > stamp.txt && echo wrote {number}")), format!("wrote {number}"))
}

fn search(_: usize) -> Step {
    (Work::Search(NEEDLE.into()), "ledger.rs".into())
}

pub async fn side_by_side(belay: &Agent, peers: &[Agent], real_tree: Option<&Path>) {
    let large: Vec<_> = [
        Some(("20,000 files", trees::generated(20_000))),
        real_tree.map(|tree| ("the real tree", trees::copies_of(tree, 1))),
    ]
    .into_iter()
    .flatten()
    .collect();
    // In turns, so that neither a drift of the machine nor the writing of the trees falls on one agent.
    let mut passes = vec![Vec::new(); 1 + peers.len()];
    for _ in 0..PASSES {
        for (agent, passes) in std::iter::once(belay).chain(peers).zip(&mut passes) {
            passes.push(measure(agent, &large).await);
        }
    }
    let columns = Vec::from_iter(passes.iter().map(|passes| {
        let of_row = |row: usize| median(&Vec::from_iter(passes.iter().map(|pass| pass[row].1)));
        Vec::from_iter(passes[0].iter().enumerate().map(|(row, (label, _))| (label, of_row(row))))
    }));

    let names = std::iter::once(belay).chain(peers).map(|agent| agent.name);
    print_head(names.chain((!peers.is_empty()).then_some("Belay ÷ best peer")));
    for (row, (label, own)) in columns[0].iter().enumerate() {
        let best = columns[1..].iter().filter_map(|column| column[row].1).min_by(f64::total_cmp);
        let ratio = (!peers.is_empty()).then(|| own.zip(best).map(|(own, best)| own / best));
        print_row(label, columns.iter().map(|column| column[row].1).chain(ratio));
    }
}

async fn measure(agent: &Agent, large: &[(&str, Scratch)]) -> Vec<(String, Option<f64>)> {
    let small = trees::generated(LONG_CONVERSATION);
    let played =
        play(agent, &small, &[repeated(read), repeated(edit), repeated(writing_command)].concat()).await;
    let mut rounds: Vec<_> = played.round_millis.chunks(SAMPLES).map(median).collect();
    rounds[1] = rounds[1]
        .filter(|_| (0..SAMPLES).all(|number| small.read(file_name(number)).starts_with("// edited")));
    let mut launches = Vec::new();
    for _ in 0..5 {
        launches.push(play(agent, &small, &[]).await.launch_millis);
    }
    let long = play(agent, &small, &Vec::from_iter((0..LONG_CONVERSATION).map(read))).await.round_millis;

    let mut rows = vec![
        ("Launch to first request, ms".to_owned(), median(&launches)),
        ("Read round, ms".to_owned(), rounds[0]),
        ("Edit round, ms".to_owned(), rounds[1]),
        ("Round of a small command that writes, ms".to_owned(), rounds[2]),
    ];
    let mut peak = played.peak_megabytes;
    for (name, scratch) in large {
        let played = play(agent, scratch, &[repeated(writing_command), repeated(search)].concat()).await;
        let (commands, searches) = played.round_millis.split_at(SAMPLES);
        rows.push((format!("The command round in {name}, ms"), median(commands)));
        rows.push((format!("Search round in {name}, ms"), median(searches)));
        peak = peak.zip(played.peak_megabytes).map(|(one, other)| one.max(other));
    }
    rows.extend([
        ("Round 300 of a conversation, ms".to_owned(), median(&long[LONG_CONVERSATION - SAMPLES..])),
        ("Peak memory of the main process, MB".to_owned(), peak),
        ("First request, KB".to_owned(), Some(played.first_request_bytes as f64 / 1000.0)),
    ]);
    rows
}

/// A command proved read-only is not tracked, so its round is the same but for tracking.
pub async fn tracking(belay: &Agent) {
    let mut columns = Vec::new();
    for files in [20_000, 200_000] {
        let scratch = trees::generated(files);
        let untracked = |number| {
            (Work::Run(format!("date +%N > /dev/null && echo read {number}")), format!("read {number}"))
        };
        let played = play(
            belay,
            &scratch,
            &[vec![writing_command(99)], repeated(writing_command), repeated(untracked)].concat(),
        )
        .await;
        let (first, rounds) = played.round_millis.split_at(1);
        let (tracked, untracked) = (median(&rounds[..SAMPLES]), median(&rounds[SAMPLES..]));
        let added = tracked.zip(untracked).map(|(tracked, untracked)| tracked - untracked);
        let disk = trees::megabytes_in(&scratch.data.join("undo"));
        let later = play(belay, &scratch, &[writing_command(0)]).await.round_millis[0];
        columns.push([tracked, added, first[0], later, played.peak_megabytes, Some(disk)]);
    }
    print_head(["20,000 files", "200,000 files"]);
    let labels = [
        "Round of a small command that writes, ms",
        "Of which tracking, ms",
        "The first such round, with the first snapshot, ms",
        "The first such round of a later process, ms",
        "Peak memory, MB",
        "Disk, MB",
    ];
    labels
        .iter()
        .enumerate()
        .for_each(|(row, label)| print_row(label, columns.iter().map(|column| column[row])));
}

pub async fn flood(belay: &Agent) {
    let scratch = trees::generated(1);
    let (mut floors, mut rounds, mut peaks) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..3 {
        floors.push(Some(on_bare_terminal(FLOOD)));
        let played = play(belay, &scratch, &[(Work::Run(FLOOD.into()), "3000000".into())]).await;
        rounds.extend(played.round_millis);
        peaks.push(played.peak_megabytes);
    }
    print_head(["Belay", "A terminal whose reader does nothing", "Ratio"]);
    let (own, floor) = (median(&rounds), median(&floors));
    print_row("110 MB of lines, ms", [own, floor, own.zip(floor).map(|(own, floor)| own / floor)]);
    print_row("Peak memory during it, MB", [median(&peaks)]);
}
