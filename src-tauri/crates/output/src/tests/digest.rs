use std::fs;

use belay_protocol::LogLine;
use belay_text::Limit;

use super::made_up::{self, Log, Random};
use super::{LIMIT, Scratch};
use crate::Captured;

fn capture(text: &str, limit: Limit) -> Captured {
    let scratch = Scratch::new();
    let mut capture = scratch.capture(limit, &[]);
    capture.push_text(text);
    capture.finish()
}

/// `LOG_LINES=40000` gives the size that the docs report.
fn log_lines() -> usize {
    std::env::var("LOG_LINES").map_or(2500, |lines| lines.parse().unwrap())
}

#[track_caller]
fn check_found(logs: impl Iterator<Item = Log>, count: usize) {
    let (mut missed, mut seen) = (Vec::new(), 0);
    for log in logs {
        let captured = capture(&log.text, LIMIT);
        println!("== {}\n{}", log.name, captured.text);
        if captured.text.chars().count() > 3700 || !captured.text.contains(&log.wanted) {
            missed.push(log.name);
        }
        seen += 1;
    }
    assert_eq!((missed, seen), (vec![], count));
}

#[test]
fn the_failure_is_found_in_made_up_logs() {
    check_found(made_up::logs(include_str!("logs/made_up.txt"), log_lines()), 17);
}

/// Each small log from `examples/record_logs.py` is buried in copies of its own routine lines.
#[test]
fn the_failure_is_found_in_the_logs_of_real_programs() {
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/tests/logs")).unwrap();
    let paths = files.map(|file| file.unwrap().path()).filter(|path| path.extension().unwrap() == "log");
    let logs = paths.map(|path| {
        let file = fs::read_to_string(&path).unwrap().replace('\r', "");
        let (wanted, log) = file.split_once('\n').unwrap();
        let routine: Vec<&str> =
            log.split_inclusive('\n').take_while(|line| !line.contains(wanted)).collect();
        let routine = &routine[routine.len() / 4..routine.len() / 2];
        let mut random = Random(7);
        let mut redraw = |c: char| if c.is_ascii_digit() { char::from(random.pick(b"123456789")) } else { c };
        let mut filler = || -> String {
            routine
                .iter()
                .cycle()
                .take(log_lines() / 2)
                .flat_map(|line| line.chars())
                .map(&mut redraw)
                .collect()
        };
        Log { name: path.display().to_string(), text: filler() + log + &filler(), wanted: wanted.to_owned() }
    });
    check_found(logs, 12);
}

fn rows(numbers: std::ops::Range<u32>) -> String {
    numbers.map(|number| format!("checked row {number} ok\n")).collect()
}

#[test]
fn a_digest_has_numbers_context_folds_and_the_true_amount_left_out() {
    let text = rows(1..2000) + "boom: it broke\n  because of this\n" + &rows(2002..4001);
    let captured = capture(&text, LIMIT);
    let lines: Vec<&str> = captured.text.lines().collect();
    let body = &lines[2..lines.len() - 1];
    let expected = [
        "1: checked row 1 ok",
        "2: checked row 2 ok",
        "… 1996 similar lines",
        "1999: checked row 1999 ok",
        "2000: boom: it broke",
        "2001:   because of this",
        "2002: checked row 2002 ok",
        "… 1996 similar lines",
        "3999: checked row 3999 ok",
        "4000: checked row 4000 ok",
    ];
    assert_eq!(body, expected);
    let shown: usize =
        body.iter().filter_map(|line| line.split_once(": ")).map(|(_, text)| text.len() + 1).sum();
    assert!(lines[0].contains(&format!("4000 lines, {} bytes", text.len())));
    assert!(lines[lines.len() - 1].starts_with(&format!("[{} bytes left out", text.len() - shown)));
    assert!(captured.lines.contains(&LogLine::Line {
        number: 2000,
        text: "boom: it broke".into(),
        notable: true
    }));
}

#[test]
fn an_error_inside_a_huge_line_is_shown() {
    let padding = "海 padding ".repeat(20_000);
    let digest = capture(&format!("{padding}TypeError: x is not iterable {padding}\nend\n"), LIMIT).text;
    assert!(digest.contains("TypeError: x is not iterable"), "{digest}");
}

#[test]
fn a_small_limit_still_shows_the_failure_and_the_end() {
    let text = rows(1..2000) + "boom: it broke\n" + &rows(2001..4001);
    for characters in [0, 50, 400, 600, 2000] {
        let digest = capture(&text, Limit { characters, ..LIMIT }).text;
        assert!(digest.chars().count() <= characters);
        assert!(characters < 400 || (digest.contains("boom") && digest.contains("row 4000")), "{digest}");
    }
}

#[test]
fn one_odd_line_is_found_after_the_point_where_routine_lines_are_skimmed() {
    let routine = |count: usize| {
        (0..count).map(|n| format!("{:.<900} {} in_sync\n", "row ", 50 + n % 9)).collect::<String>()
    };
    let odd = format!("{0:.<900} 90000 in_sync\n{1}{0:.<900} 51 split_brain\n", "row ", routine(50));
    let digest = capture(&(routine(7500) + &odd + &routine(1500)), LIMIT).text;
    assert!(digest.contains("90000 in_sync") && digest.contains("split_brain"), "{digest}");
}

#[test]
fn output_that_is_read_in_order_gets_a_first_page() {
    let many = |line: fn(u32) -> String| (1..2000).map(line).collect::<String>();
    let diff = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n".to_owned()
        + &many(|n| format!("+an added line {n}\n"));
    let json = format!("[\n{}  0\n]\n", many(|n| format!("  {{ \"id\": {n}, \"a\": 1 }},\n")));
    let in_order = [
        diff.clone(),
        json.clone(),
        json.replace(['\n', ' '], ""),
        many(|n| format!("src/a.rs:{n}:    let error = {n};\n")),
        many(|n| format!("def f{n}(x):\n    return x + {n}\n\n")),
        include_str!("../digest/findings.rs").repeat(12),
    ];
    for text in in_order {
        let captured = capture(&text, LIMIT);
        assert!(!captured.saved.unwrap().digest, "{}", &text[..80]);
        assert!(captured.text.contains(&text[..7000]) && captured.text.chars().count() <= 10_000);
    }
    let logs = [
        diff + &rows(1..100),
        json + &rows(1..100),
        many(|n| format!("{{\"id\": {n}, \"state\": \"done\"}}\n")),
        many(|n| format!("src/a.c:{n}:4: warning: unused\n")),
        many(|n| format!("12:30:{n} handled a request\n")),
        many(|n| format!("# code object from m{n}.pyc\nimport 'm{n}' # loaded\n")),
        many(|n| format!("dist/file{n}.bin: OK\n")),
    ];
    for text in logs {
        assert!(capture(&text, LIMIT).saved.unwrap().digest, "{}", &text[..80]);
    }
}

#[test]
fn a_first_page_names_the_next_offset() {
    let scratch = Scratch::new();
    let mut capture = scratch.capture(LIMIT, &[]).in_order();
    capture.push_text(&rows(1..4000));
    let page = capture.finish().text;
    let next = page.matches("checked row").count() + 1;
    assert!(page.contains(&format!("row {} ok\n[To go on, Read with offset {next}.]", next - 1)), "{page}");
}

#[test]
fn the_card_of_a_short_output_has_its_errors_and_its_end() {
    let lines = capture(&(rows(1..20) + "error: no\n0 failed\n" + &rows(22..60)), LIMIT).lines;
    assert_eq!(lines[0], LogLine::Gap { count: 19, similar: false });
    assert_eq!(lines[1], LogLine::Line { number: 20, text: "error: no".into(), notable: true });
    assert_eq!(lines[2], LogLine::Gap { count: 28, similar: false });
    assert_eq!(lines.len(), 14);
}

#[test]
fn the_failure_is_found_in_harder_made_up_logs() {
    check_found(made_up::logs(include_str!("logs/made_up_harder.txt"), log_lines()), 18);
}

#[test]
fn the_failure_is_found_in_a_third_set_of_made_up_logs() {
    check_found(made_up::logs(include_str!("logs/made_up_later.txt"), log_lines()), 23);
}
