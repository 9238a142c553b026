//! Markup and escape sequences stay text in an export.

use belay_scripted::{reply, say};
use belay_seeded::cases;
use belay_tests::*;
use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::json;

use super::assert_is_text;

#[tokio::test]
async fn no_mix_of_markdown_is_live_in_an_export() {
    const SCRAPS: &str = "<img src=x>¦<b>¦<!--¦![a]¦[a]¦[a]: ¦(javascript:x)¦(x)¦<javascript:x>¦javascript:x¦`¦`¦```¦~~~¦\
        \n¦\n¦\n\n¦\r¦    ¦\t¦- ¦> ¦|¦|-|-|¦\\¦&lt;¦word ¦\x1b¦\u{202e}";
    for mut case in cases(3) {
        let blocks = (0..300).fold(say("MARK"), |blocks, _| blocks.say(case.text(SCRAPS, 7)));
        let call = reply().call(case.text(SCRAPS, 7) + "x", json!({"a": case.text(SCRAPS, 20)}));
        let mut run = Scenario::new().model([call, blocks]).await;
        run.send(&(case.text(SCRAPS, 7) + "<b>")).await;
        run.finish().await;
        run.service.export(run.conversation, &run.files().project.join("out.md")).unwrap();

        let exported = run.files().read("out.md");
        assert_is_text(&exported, "the export");
        for options in [Options::empty(), Options::ENABLE_TABLES] {
            for (event, place) in Parser::new_ext(&exported, options).into_offset_iter() {
                let is_live = match &event {
                    Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Image { .. }) => true,
                    Event::Start(Tag::Link { dest_url, .. }) => dest_url.starts_with("javascript:"),
                    _ => false,
                };
                assert!(
                    !is_live,
                    "{:?}",
                    &exported[exported.floor_char_boundary(place.start.saturating_sub(99))..place.end]
                );
            }
        }
    }
}
