use belay_seeded::cases;

use super::{LIMIT, Scratch};

/// The text must not depend on where the chunks end.
#[track_caller]
fn check(bytes: impl AsRef<[u8]>, expected: &str) {
    let scratch = Scratch::new();
    for size in [usize::MAX, 1, 2, 7] {
        let mut capture = scratch.capture(LIMIT, &[]);
        bytes.as_ref().chunks(size).for_each(|chunk| capture.push_terminal(chunk));
        assert_eq!(capture.finish().text, expected, "in chunks of {size}");
    }
    assert!(scratch.folder.path().read_dir().unwrap().next().is_none());
}

#[test]
fn plain_text_is_kept() {
    check("", "");
    check("a\tb \r\n\r\n海\r\nlast ", "a\tb \n\n海\nlast ");
    check("dos \r\r\nfile\r\r\n", "dos \nfile\n");
    check(format!("{}\r\nb\r\n", "a".repeat(500)), &format!("{}\nb\n", "a".repeat(500)));
}

#[test]
fn escape_codes_are_dropped() {
    check("\x1b[1;31mred\x1b[m\x1b[K \x1b[38:5:2mgreen\x1b(B\x1b[?25l\x07\r\n", "red green\n");
    check("\x1b]0;title\x07\x1b]8;;file:///a\x1b\\link\x1b]8;;\x1b\\\r\n", "link\n");
    check("a\x1b]never ended\r\nb\r\n", "a\nb\n");
}

#[test]
fn a_redrawn_line_shows_its_last_frame() {
    let frames: String = (1..=500).map(|i| format!("\r\x1b[K\x1b[32m{i}/500\x1b[0m")).collect();
    check(frames + "\r\nok\r\n", "500/500\nok\n");
    check("downloading\r           \rdone\r\n", "done\n");
    check("abcdef\rXY\r\n", "XYcdef\n");
    check("wait |\x08/\x08-\x08\x1b[Kok\r\n", "wait ok\n");
    check("12345678\r下载完成\r\n", "下载完成\n");
    check("old\x1b[2K\x1b[1Gnew\x1b[3Cfar", "new   far");
    check("a \x1b7one\x1b8two\r\n", "a two\n");
}

#[test]
fn redrawn_rows_show_their_last_frame() {
    check("top\r\na 1%\r\nb 1%\r\n\x1b[2Aa done\r\nb done\r\nend\r\n", "top\na done\nb done\nend\n");
    check("top\r\na\r\nb\r\nc\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gdone\r\n", "top\ndone\n");
    check("a\r\nb\r\n\x1b[2F\x1b[Jc\r\n", "c\n");
    check(format!("keep\r\n{}\r\x1b[K\x1b[A\x1b[Kdone\r\n", "x".repeat(200)), "keep\ndone\n");
}

#[test]
fn clearing_the_screen_loses_nothing() {
    for clear in ["\x1b[H\x1b[2J\x1b[3J", "\x1b[2J\x1b[H", "\x1b[1;1H\x1b[0J", "\x1bc"] {
        check(format!("one\r\n{clear}two\r\n{clear}three\r\n"), "one\ntwo\nthree\n");
    }
    check(
        "before\r\n\x1b[?1049h\x1b[Hmenu\x1b[3;2Hitem\x1b[?1049lafter\r\n",
        "before\nmenu\n\n item\nafter\n",
    );
}

#[test]
fn other_encodings_are_decoded() {
    let chinese = "系统找不到指定的路径。";
    let gbk = encoding_rs::GBK.encode(chinese).0;
    check([b"ok ", &gbk[..], "\r\n海\r\n".as_bytes()].concat(), &format!("ok {chinese}\n海\n"));
    check(b"le caf\xe9 est ferm\xe9 aujourd'hui", "le café est fermé aujourd'hui");
}

#[test]
fn no_mix_of_sequences_panics_or_lets_an_escape_through() {
    let (long, wide) = ("x".repeat(170), "海".repeat(90));
    let mut pieces: Vec<&str> =
        "a|海|e\u{301}| |\t|\r|\n|\r\n|\x08|\x1b7|\x1b8|\x1bM|\x1b|\x1b]".split('|').collect();
    let controls = "A 9A B 99B 7C 999C 3D E F 80G H 5;9H J 2J K 1K 2K 4P 4X ?1049h ?1049l".split(' ');
    let controls: Vec<String> = controls.map(|control| format!("\x1b[{control}")).collect();
    pieces.extend(controls.iter().chain([&long, &wide]).map(String::as_str));
    let scratch = Scratch::new();
    for mut case in cases(300) {
        let mut capture = scratch.capture(LIMIT, &["aaaa海aaaa"]);
        for _ in 0..150 {
            match case.u8(..40) {
                0 => drop((capture.tail(3), capture.take_new())),
                1 => capture.push_terminal(&[case.u8(..)]),
                _ => capture.push_terminal(case.pick(&pieces).as_bytes()),
            }
        }
        assert!(!capture.finish().text.contains(['\x1b', '\r', '\x08']));
    }
}
