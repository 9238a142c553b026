use std::fs;

use belay_text::Limit;
use regex::Regex;

use super::{LIMIT, Scratch};
use crate::{Caps, Capture, Pager};

fn rows(numbers: std::ops::RangeInclusive<u64>) -> String {
    numbers.map(|number| format!("Row {number} {:.<200}\n", "")).collect()
}

fn texts(pager: &mut Pager, first: u64, count: u32) -> Vec<String> {
    pager
        .page(first, count)
        .unwrap()
        .lines
        .iter()
        .map(|line| line.text.trim_end_matches([' ', '.']).into())
        .collect()
}

#[test]
fn the_limit_is_exact() {
    for (length, is_saved) in [(30_000, false), (30_001, true)] {
        let scratch = Scratch::new();
        let mut capture = scratch.capture(LIMIT, &[]);
        capture.push_text(&"海".repeat(length));
        assert_eq!(capture.finish().saved.is_some(), is_saved);
        assert_eq!(scratch.spills.used() > 0, is_saved);
    }
}

#[test]
fn a_huge_line_keeps_its_start_and_the_last_line() {
    for text in ["0".repeat(2_000_000), "海".repeat(40_000), format!("a{}", "海".repeat(40_000))] {
        let scratch = Scratch::new();
        let mut capture = scratch.capture(LIMIT, &[]);
        capture.push_terminal(format!("{text}\r\nlink step failed\r\n").as_bytes());
        let captured = capture.finish();
        let start: String = text.chars().take(40).collect();
        assert!(
            captured.text.contains(&format!("1: {start}")) && captured.text.contains("2: link step failed\n")
        );
        let path = captured.saved.unwrap().path.unwrap();
        assert!(fs::read_to_string(&path).unwrap() == format!("{text}\nlink step failed\n"));
        let page = Pager::open(&path).unwrap().page(1, 5).unwrap();
        assert!(page.lines[0].cut && text.starts_with(&page.lines[0].text));
        assert_eq!((page.lines[1].text.as_str(), page.total_lines), ("link step failed", 2));
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap()) & 0o077, 0);
    }
}

#[test]
fn a_capped_output_keeps_its_start_and_its_newest_part() {
    let scratch = Scratch::capped(Caps { per_output: 100_000, ..Caps::default() });
    let mut capture = scratch.capture(LIMIT, &[]);
    for hundred in 0..50 {
        capture.push_text(&rows(hundred * 100 + 1..=hundred * 100 + 100));
        assert!(scratch.spills.used() <= 100_000);
    }
    let captured = capture.finish();
    let saved = captured.saved.unwrap();
    assert!(saved.capped && captured.text.contains("cap on saved output was reached"));
    let file = fs::read_to_string(saved.path.as_ref().unwrap()).unwrap();
    assert!(
        file.starts_with(&rows(1..=100))
            && file.ends_with(&rows(4900..=5000))
            && file.contains("cap on saved")
    );

    let mut pager = Pager::open(saved.path.unwrap()).unwrap();
    let page = pager.page(1, 5000).unwrap();
    assert_eq!((page.total_lines, page.bytes), (5000, rows(1..=5000).len() as u64));
    let (kept, dropped): (Vec<_>, Vec<_>) = page.lines.iter().partition(|line| line.text.starts_with("Row"));
    assert!(kept.iter().all(|line| line.text.starts_with(&format!("Row {} ", line.number))));
    assert_eq!((kept.len() + 1, kept.len() + dropped.len()), (file.lines().count(), 5000));
    assert_eq!(pager.search("row 4990 ").unwrap().lines, [4990]);
}

#[test]
fn a_cap_can_fall_inside_one_line() {
    let scratch = Scratch::capped(Caps { per_output: 50_000, ..Caps::default() });
    let mut capture = scratch.capture(LIMIT, &[]);
    capture.push_text(&format!("first\n{}\nlast\n", "海".repeat(200_000)));
    let path = capture.finish().saved.unwrap().path.unwrap();
    assert!(fs::read_to_string(&path).unwrap().len() <= 50_000);
    let mut pager = Pager::open(path).unwrap();
    let lines = texts(&mut pager, 1, 9);
    assert_eq!((lines.len(), lines[0].as_str(), lines[2].as_str()), (3, "first", "last"));
    assert_eq!(pager.search("海").unwrap().lines, [2]);
}

#[test]
fn the_total_cap_drops_the_oldest_outputs() {
    let scratch = Scratch::capped(Caps { per_output: 100_000, total: 100_000 });
    let start = |conversation, name| {
        let mut capture = Capture::new(LIMIT, scratch.spills.file(conversation, name), Default::default());
        capture.push_text(&rows(1..=190));
        capture
    };
    let paths = [(1, "a"), (1, "b"), (2, "c")]
        .map(|(id, name)| start(id, name).finish().saved.unwrap().path.unwrap());
    let existing = || paths.clone().map(|path| fs::exists(path).unwrap());
    assert_eq!(existing(), [false, true, true]);
    scratch.spills.remove_conversation(2).unwrap();
    assert_eq!(existing(), [false, true, false]);

    let mut running = start(4, "job");
    let path = running.take_new().saved.unwrap().path.unwrap();
    scratch.spills.clear().unwrap();
    assert_eq!((existing(), fs::exists(path).unwrap()), ([false; 3], true));
    drop(running);
    scratch.spills.clear().unwrap();
    assert_eq!(scratch.spills.used(), 0);
}

#[test]
fn a_result_is_cut_even_if_it_cannot_be_saved() {
    let scratch = Scratch::new();
    fs::write(scratch.spills.folder(), "a file is in the folder's place").unwrap();
    let mut capture = scratch.capture(LIMIT, &[]);
    capture.push_text(&rows(1..=1000));
    let captured = capture.finish();
    assert!(captured.text.contains("could not be saved") && captured.text.len() < 4000);
    assert_eq!(captured.saved.unwrap().path, None);
}

#[test]
fn a_large_file_is_paged_and_searched_through_its_index() {
    let scratch = Scratch::new();
    let mut file = scratch.spills.file(1, "large");
    (0..45).for_each(|thousand| file.append(&rows(thousand * 1000 + 1..=thousand * 1000 + 1000)));
    assert!(file.path().with_extension("index").exists());
    let mut pager = Pager::open(file.path()).unwrap();
    for first in [1, 5714, 6001, 30_000, 44_999] {
        assert_eq!(texts(&mut pager, first, 2), [format!("Row {first}"), format!("Row {}", first + 1)]);
    }
    assert!(texts(&mut pager, u64::MAX, 5).is_empty());
    assert_eq!(pager.search("ROW 44000 ").unwrap().lines, [44_000]);
}

#[test]
fn a_search_counts_lines_and_crosses_the_pieces_of_a_long_one() {
    let long = format!("{}Été{}", "x".repeat((1 << 19) - 11), "x".repeat(1000));
    let mut pager = Pager::of_text(format!("été été\n{long}\na.b\naxb"));
    assert_eq!(pager.search("ÉTÉ").unwrap().lines, [1, 2]);
    assert_eq!(pager.search("a.b").unwrap().lines, [3]);
    assert_eq!(pager.search("x").unwrap().total, 2);
    assert_eq!(texts(&mut pager, 3, 9), ["a.b", "axb"]);
}

#[test]
fn a_job_gives_what_is_new_and_goes_on_counting() {
    let scratch = Scratch::new();
    let mut job = scratch.capture(Limit { characters: 2000, ..LIMIT }, &[]);
    job.push_terminal(b"one\r\nContinue? ");
    assert_eq!(job.take_new().text, "one\nContinue? ");
    assert_eq!(job.take_new().text, "");
    assert_eq!(job.tail(5), ["one", "Continue? "]);
    job.push_terminal(format!("y\r\n{}", rows(3..=100)).as_bytes());
    let second = job.take_new();
    assert!(
        second.text.contains("\n2: Continue? y\n") && second.text.contains("\n100: Row 100 "),
        "{}",
        second.text
    );
    job.push_terminal(b"bye\r\n");
    assert_eq!(job.finish().text, "bye\n");
    let file = fs::read_to_string(second.saved.unwrap().path.unwrap()).unwrap();
    assert_eq!(file, format!("one\nContinue? y\n{}bye\n", rows(3..=100)));
}

#[test]
fn a_watch_sees_unread_lines_wherever_they_are() {
    let ready = || Regex::new(r"^ready on \d+$").unwrap();
    for rows_after in [0, 100, 2000] {
        let scratch = Scratch::new();
        let mut job = scratch.capture(LIMIT, &[]);
        job.push_text("ready on 1\n");
        job.take_new();
        job.watch_for(ready());
        assert_eq!(job.matched(), None);
        job.push_text(&format!("ready on 2\n{}", rows(1..=rows_after)));
        assert_eq!(job.matched(), Some("ready on 2"));
        job.watch_for(ready());
        assert_eq!(job.matched(), Some("ready on 2"));
    }
}
