//! The text of a PDF, page by page.

use lopdf::content::{Content, Operation};
use lopdf::{Document, LoadOptions, Object, ObjectId};
use tokio_util::sync::CancellationToken;

use crate::files::open::LARGEST_HELD;

const LARGEST_PAGE: usize = 8_000_000;
const MOST_PAGES: usize = 2000;

pub fn text(bytes: &[u8], cancel: &CancellationToken) -> Result<String, String> {
    let options = LoadOptions::with_max_decompressed_size(LARGEST_HELD as usize);
    let mut document = Document::load_mem_with_options(bytes, options).map_err(|error| error.to_string())?;
    if document.is_encrypted() {
        return Err("it needs a password".to_owned());
    }
    let pages = document.get_pages();
    if pages.len() > MOST_PAGES {
        return Err(format!("it has {} pages, and the limit is {MOST_PAGES}", pages.len()));
    }
    let (mut text, mut any) = (String::new(), false);
    for (number, id) in pages {
        if cancel.is_cancelled() || text.len() as u64 > LARGEST_HELD {
            text += &format!("[stopped before page {number}]\n");
            break;
        }
        let mut whole = mark_line_breaks(&mut document, id).is_ok();
        let mut page = String::new();
        for chunk in document.extract_text_chunks_with_limit(&[number], LARGEST_PAGE) {
            whole &= chunk.is_ok();
            page += &chunk.unwrap_or_default();
        }
        text += &format!("[page {number}{}]\n", if whole { "" } else { ", some of which cannot be decoded" });
        for line in page.lines().map(str::trim).filter(|line| !line.is_empty()) {
            text.extend([line, "\n"]);
            any = true;
        }
    }
    if any {
        Ok(text)
    } else {
        Err("it holds no text that can be extracted, as is the case with a scan".to_owned())
    }
}

/// The library breaks a line only at `T*` and at the end of a text object. Most producers move down
/// with `Td` or `Tm`, and may open an object for each word.
fn mark_line_breaks(document: &mut Document, page: ObjectId) -> lopdf::Result<()> {
    let content = Content::decode(&document.get_page_content_with_limit(page, LARGEST_PAGE)?)?;
    let mut operations = Vec::new();
    let (mut height, mut shown_at) = (0.0, None);
    for mut operation in content.operations {
        let operand = |index: usize| operation.operands.get(index).and_then(|number| number.as_float().ok());
        match operation.operator.as_str() {
            "BT" => height = 0.0,
            "Td" | "TD" => height += operand(1).unwrap_or_default(),
            "Tm" => height = operand(5).unwrap_or_default(),
            "Tj" | "TJ" => {
                if shown_at.replace(height).is_some_and(|before: f32| (before - height).abs() > 0.5) {
                    operations.push(Operation::new("T*", Vec::new()));
                }
                round_gaps(&mut operation.operands);
                operations.push(operation);
            }
            "Tf" | "T*" | "'" | "\"" => operations.push(operation),
            _ => {}
        }
    }
    document.change_page_content(page, Content { operations }.encode()?)
}

/// The library takes a gap for a space only if its width is a whole number.
fn round_gaps(operands: &mut [Object]) {
    for operand in operands.iter_mut().filter_map(|operand| operand.as_array_mut().ok()).flatten() {
        if let Object::Real(gap) = *operand {
            *operand = Object::Integer(gap as i64);
        }
    }
}
