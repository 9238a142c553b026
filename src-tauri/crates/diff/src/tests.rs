use belay_protocol::{DiffPage, DiffRow, LineCounts, RowKind, Token};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn page(before: &[u8], after: &[u8]) -> DiffPage {
    FileDiff::new("a.txt", before, after).page(0, u32::MAX)
}

/// A row as a patch would show it, with changed words in braces.
fn drawn(row: &DiffRow) -> String {
    let sign = match row.kind {
        RowKind::Context => " ",
        RowKind::Added => "+",
        RowKind::Removed => "-",
    };
    let spans = row
        .spans
        .iter()
        .map(|span| if span.changed { format!("{{{}}}", span.text) } else { span.text.clone() });
    format!("{sign}{}", spans.collect::<String>())
}

#[track_caller]
fn check(before: &[u8], after: &[u8], rows: &[&str], note: Option<&str>) {
    let page = page(before, after);
    assert_eq!(page.rows.iter().map(drawn).collect::<Vec<_>>(), rows);
    assert_eq!(page.note.as_deref(), note);
}

#[test]
fn rows_mark_the_words_that_changed() {
    check(
        b"a\nlet count = 1;\n",
        b"a\nlet counter = 1;\n",
        &[" a", "-let {count} = 1;", "+let {counter} = 1;"],
        None,
    );
    check(b"go(a, b)\n", b"// why\ngo(a, c)\n", &["-go(a, {b})", "+// why", "+go(a, {c})"], None);
    check(b"one thing\n", b"quite another\n", &["-one thing", "+quite another"], None);
    check(b"\tx\n", b"  x\n", &["-{\t}x", "+{  }x"], None);
    check("山水画\n".as_bytes(), "山海画\n".as_bytes(), &["-山{水}画", "+山{海}画"], None);
    check(b"", b"new\n", &["+new"], None);
    check(b"same\n", b"same\n", &[], None);
}

#[test]
fn any_encoding_is_legible() {
    check(b"\xff\xfen\0=\x001\0\n\0", b"\xff\xfen\0=\x002\0\n\0", &["-n={1}", "+n={2}"], None);
    check(b"caf\xe9 cr\xe8me 1\n", b"caf\xe9 cr\xe8me 2\n", &["-café crème {1}", "+café crème {2}"], None);
    check(b"\0a", b"\0ab", &[], Some("Binary file, 2 bytes to 3"));
    assert_eq!(count_lines(b"text", b"\0"), None);
}

#[test]
fn what_rows_cannot_show_is_noted() {
    for (after, note) in [
        (&b"a\r\n"[..], "Line endings changed from LF to CRLF"),
        (b"a", "Final newline removed"),
        (b"\xef\xbb\xbfa\n", "Byte order mark added"),
        (b"\xff\xfea\0\n\0", "Encoding changed from UTF-8 to UTF-16LE"),
    ] {
        check(b"a\n", after, &["-a", "+a"], Some(note));
    }
}

#[test]
fn a_long_line_is_cut_around_its_change() {
    let line = |word: &str| format!("{}{word}{}", "海".repeat(40_000), "b".repeat(50_000));
    let page = page(line(" ").as_bytes(), line(" NEEDLE ").as_bytes());
    let [removed, added] = [0, 1].map(|index| drawn(&page.rows[index]));
    assert!(added.contains("海 {NEEDLE }b") && added.len() < 2200, "{added}");
    assert!(removed.starts_with("-[… 39967 characters …]海") && removed.contains("海 b"), "{removed}");
    assert!(page.note.unwrap().contains("cut"));
}

#[test]
fn a_page_deep_in_a_large_diff_is_highlighted() {
    let file = |value| (0..20_000).map(|line| format!("let x{line} = {value};\n")).collect::<String>();
    let page = FileDiff::new("src/a.rs", file(1).as_bytes(), file(2).as_bytes()).page(30_000, 2);
    assert_eq!((page.total_rows, page.rows.len(), page.rows[0].new_line), (40_000, 2, Some(10_001)));
    assert_eq!(drawn(&page.rows[0]), "+let x10000 = {2};");
    assert_eq!(page.rows[0].spans[0].token, Some(Token::Keyword));
}

#[test]
fn a_hunk_inside_a_comment_is_a_comment() {
    let file = |word| format!("/*\n{}let {word}\n*/\n", "text\n".repeat(20));
    let page = FileDiff::new("a.rs", file("a").as_bytes(), file("b").as_bytes()).page(0, 99);
    assert!(page.rows.iter().flat_map(|row| &row.spans).all(|span| span.token == Some(Token::Comment)));
}

#[test]
fn languages_are_found_by_name_file_or_first_line() {
    for (language, code, text, token) in [
        ("rust", "fn main() {}", "main", Some(Token::Function)),
        ("ui/a.ts", "const a = 'x';", "'x'", Some(Token::String)),
        ("Cargo.toml", "a = 12", "12", Some(Token::Constant)),
        ("Dockerfile", "FROM scratch", "FROM", Some(Token::Keyword)),
        ("run", "#!/bin/sh\n# why", "# why", Some(Token::Comment)),
        ("no-such-language", "fn main", "fn main", None),
    ] {
        let spans = highlight(language, code).concat();
        assert!(spans.iter().any(|span| span.text.trim() == text && span.token == token), "{spans:?}");
    }
}

fn lines() -> impl Strategy<Value = Vec<(u8, u8)>> {
    prop::collection::vec((0..12u8, 0..24u8), 0..60)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn rows_counts_and_reverted_hunks_agree(lines in lines(), utf16: bool) {
        let (mut old, mut new) = (String::new(), String::new());
        for (word, fate) in lines {
            if fate != 0 { old += &format!("上{word}\n") }
            if fate > 2 || fate == 0 { new += &format!("上{word}\n") }
            if fate == 2 { new += "other\r\n" }
        }
        let encode = |text: &str| match utf16 {
            true => format!("\u{feff}top\n{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            false => text.as_bytes().to_vec(),
        };
        let (before, after): (Vec<u8>, Vec<u8>) = (encode(&old), encode(&new));
        let rows = page(&before, &after).rows;
        let count = |kind| rows.iter().filter(|row| row.kind == kind).count() as u32;
        let counts = LineCounts { added: count(RowKind::Added), removed: count(RowKind::Removed) };
        prop_assert_eq!(count_lines(&before, &after), Some(counts));

        let hunks = rows.last().map_or(0, |row| row.hunk + 1);
        prop_assert_eq!(revert_hunk(&before, &after, hunks), None);
        for hunk in 0..hunks {
            let text = |row: &DiffRow| row.spans.iter().map(|span| span.text.as_str()).collect::<String>();
            let own = || rows.iter().filter(|row| row.hunk == hunk);
            let shown: Vec<u32> = own().filter_map(|row| row.new_line).collect();
            let start = shown.first().map_or(0, |line| *line as usize - 1);
            let mut expected: Vec<String> = belay_text::decode(&after).lines().map(str::to_owned).collect();
            expected.splice(start..start + shown.len(), own().filter(|row| row.old_line.is_some()).map(text));
            let reverted = revert_hunk(&before, &after, hunk).unwrap();
            let reverted = belay_text::decode(&reverted);
            prop_assert_eq!(reverted.lines().collect::<Vec<_>>(), expected);
        }
    }
}
