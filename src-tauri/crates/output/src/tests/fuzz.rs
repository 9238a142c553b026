//! Made-up secret files and outputs.

use belay_seeded::cases;
use belay_text::Limit;

use super::{LIMIT, Scratch};
use crate::Secrets;

const KEY: &str = "sk-dummy-9fQ2xL7pV4mZ81bT0cRw";

#[test]
fn a_key_is_found_and_masked_among_any_other_lines() {
    const SCRAPS: &str = "password¦token¦=¦:¦ ¦;¦,¦\"¦'¦`¦\\¦{¦<¦>¦://¦@¦?¦/¦海¦\u{a0}¦\n¦\r\n¦-----BEGIN PRIVATE¦aB3dE5gH7jK9";
    for mut case in cases(1000) {
        let file = format!("{}\nAPI_KEY={KEY}\n{}", case.text(SCRAPS, 20), case.text(SCRAPS, 20));
        let values = Secrets::values_in(&file);
        assert!(values.iter().any(|value| value == KEY), "{file:?}");
        let output = format!("{}{KEY}{}", case.text(SCRAPS, 9), case.text(SCRAPS, 9));
        assert!(!Secrets::new(values).mask(&output).contains(&KEY[9..]), "{output:?} with {file:?}");
    }
}

#[test]
fn the_digest_of_any_output_is_within_its_limit_and_holds_no_secret() {
    let scraps = format!(
        "error¦: ¦FAILED¦ok¦warning¦ at ¦src/a.rs:1:2¦0x7f¦99999999999999999999¦|¦\t¦ ¦ ¦海¦İ¦\n¦\n¦\n¦{KEY}¦{}",
        "long ".repeat(100)
    );
    let scratch = Scratch::new();
    for mut case in cases(40) {
        let limit = Limit { characters: case.usize(1000..5000), ..LIMIT };
        let mut capture = scratch.capture(limit, &[KEY]);
        let output = case.text(&scraps, 1000);
        output.as_bytes().chunks(case.usize(1..2000)).for_each(|chunk| capture.push_terminal(chunk));
        let text = capture.finish().text;
        assert!(limit.holds(&text) && !text.contains(&KEY[9..]), "{limit:?}: {text}");
    }
}
