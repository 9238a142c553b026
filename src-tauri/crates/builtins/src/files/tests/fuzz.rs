//! Made-up notebooks, PDFs and text, and damaged pictures.

use belay_seeded::cases;
use serde_json::json;

use super::project::Project;

#[test]
fn a_notebook_of_any_shape_is_shown_as_cells_or_as_it_is() {
    let project = Project::with(&[]);
    for mut case in cases(200) {
        let outputs = json!([
            {"output_type": "stream", "text": ["a\n"]},
            {"output_type": "error", "ename": "E", "evalue": "b"},
            {"output_type": "display_data", "data": {"text/plain": "c", "image/png": "d"}},
        ]);
        let mut cell = json!({"cell_type": "code", "source": ["x"], "outputs": outputs});
        case.reshape(&mut cell, "cell_type¦source¦outputs¦data¦text¦海¦\n¦");
        let notebook = json!({"cells": [{"cell_type": "markdown", "source": "MARK"}, cell]});
        project.0.write("a.ipynb", format!("{notebook:#}"));
        let shown = project.read("a.ipynb").unwrap();
        assert!(
            shown.contains("MARK") && shown.contains("[cell 2") == cell["cell_type"].is_string(),
            "{shown}"
        );
    }
}

#[test]
fn an_edit_of_any_bytes_changes_only_its_word_or_nothing() {
    let scraps: [&[u8]; 10] =
        [b"a", b" ", b"\n", b"\r\n", b"\r", b"\xe9", b"\xc9\xbd", b"\x82", b"\xe6\xb5\xb7", b"\xef\xbb\xbf"];
    let project = Project::with(&[]);
    for mut case in cases(200) {
        let [start, end] =
            [(); 2].map(|()| Vec::from_iter((0..case.usize(..12)).flat_map(|_| case.pick(&scraps).to_vec())));
        let with = |word: &[u8]| [&start, word, &end].concat();
        project.0.write("a", with(b"  old  "));
        assert!(project.read("a").unwrap().contains("old"), "{:?}", with(b"old"));
        let word = if project.edit("a", "old", "new").is_ok() { b"  new  " } else { b"  old  " };
        assert_eq!(project.bytes("a"), with(word));
    }
}

#[test]
fn a_damaged_picture_reaches_the_model_only_as_a_sound_one() {
    use base64::Engine;
    use image::ImageFormat::{Gif, Jpeg, Png, WebP};

    let project = Project::with(&[]);
    for mut case in cases(100) {
        let mut sound = std::io::Cursor::new(Vec::new());
        image::RgbImage::new(9, 7).write_to(&mut sound, case.pick(&[Png, Jpeg, Gif, WebP])).unwrap();
        project.0.write("a", case.damage(sound.get_ref()));
        for picture in project.images("a") {
            let url = picture.data_url();
            let bytes = base64::prelude::BASE64_STANDARD.decode(url.split_once(',').unwrap().1).unwrap();
            image::load_from_memory(&bytes).unwrap();
        }
    }
}

#[test]
fn a_pdf_keeps_its_words_whatever_moves_lie_between_them() {
    const MOVES: &str = "0 -12 Td ¦1.5 0 TD ¦T* ¦1 0 0 1 5 7 Tm ¦ET BT /F 9 Tf ¦[(x)-250.5(y)] TJ ¦3 Td ¦Tm ";
    for mut case in cases(50) {
        let drawing = format!("BT /F 9 Tf (first) Tj {}(last) Tj ET", case.text(MOVES, 10));
        let shown = Project::with(&[("a", &super::read::pdf(&drawing))]).read("a").unwrap();
        assert!(
            shown.split_once("first").is_some_and(|(_, rest)| rest.contains("last")),
            "{drawing}: {shown}"
        );
    }
}
