//! A response's body as text. An error finishes the sentence "Cannot fetch the page: …".

use std::io::Read;

use belay_providers::http::root_cause;
use belay_text::{Encoding, shorten};
use belay_tools::blocking;
use flate2::read::MultiGzDecoder;
use htmd::HtmlToMarkdown;
use htmd::options::{NestingDepthLimit, Options};
use html5ever::tendril::TendrilSink;
use markup5ever_rcdom::RcDom;
use mime::Mime;
use reqwest::Response;
use reqwest::header::{CONTENT_ENCODING, CONTENT_TYPE};
use tokio_util::sync::CancellationToken;

use crate::files::readable_size;

pub const MOST_BYTES: usize = 5_000_000;
/// The converter recurses.
pub const MOST_NESTING: usize = 200;
const BYTES_PARSED_AT_ONCE: usize = 1024;
const TEXT_SUBTYPES: &[&str] = &["javascript", "json", "toml", "x-ndjson", "x-sh", "x-yaml", "xml", "yaml"];
const SKIPPED_TAGS: &[&str] = &["img", "noscript", "script", "style", "svg", "template"];

pub async fn text_of(mut response: Response) -> Result<String, String> {
    let header = |name| Some(response.headers().get(name)?.to_str().ok()?.to_ascii_lowercase());
    let kind = header(CONTENT_TYPE).and_then(|kind| kind.parse().ok()).unwrap_or(mime::TEXT_PLAIN);
    if !is_text(&kind) {
        return Err(format!("it is {}, not a page, text or JSON", shorten(kind.essence_str(), 100)));
    }
    let gzipped = match header(CONTENT_ENCODING).as_deref() {
        Some("gzip" | "x-gzip") => true,
        None | Some("" | "identity") => false,
        Some(other) => return Err(format!("it is compressed with {}", shorten(other, 100))),
    };
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| root_cause(&error))? {
        bytes.extend(chunk);
        check_size(&bytes)?;
    }
    let abandoned = CancellationToken::new();
    let _abandon_on_drop = abandoned.clone().drop_guard();
    blocking(move || convert(&if gzipped { unzip(&bytes)? } else { bytes }, &kind, &abandoned)).await
}

fn is_text(kind: &Mime) -> bool {
    kind.type_() == mime::TEXT || TEXT_SUBTYPES.contains(&kind.suffix().unwrap_or(kind.subtype()).as_str())
}

fn check_size(bytes: &[u8]) -> Result<(), String> {
    if bytes.len() > MOST_BYTES {
        Err(format!("it is over {}", readable_size(MOST_BYTES as u64)))
    } else {
        Ok(())
    }
}

fn unzip(zipped: &[u8]) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    let read = MultiGzDecoder::new(zipped).take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map_err(|error| format!("its compression is damaged ({error})"))?;
    check_size(&bytes).map(|()| bytes)
}

fn convert(bytes: &[u8], kind: &Mime, abandoned: &CancellationToken) -> Result<String, String> {
    let text =
        match kind.get_param(mime::CHARSET).and_then(|name| Encoding::for_label(name.as_str().as_bytes())) {
            Some(encoding) => encoding.decode(bytes).0,
            None if belay_text::is_binary(bytes) => return Err("it is binary, not text".to_owned()),
            None => belay_text::decode(bytes),
        };
    if !matches!(kind.subtype().as_str(), "html" | "xhtml") {
        return Ok(text.into_owned());
    }
    // Parsing time grows with the square of the nesting, so it must end at the deadline or Stop.
    let mut parser = html5ever::parse_document(RcDom::default(), Default::default()).from_utf8();
    for piece in text.as_bytes().chunks(BYTES_PARSED_AT_ONCE) {
        if abandoned.is_cancelled() {
            return Err("it was stopped".to_owned());
        }
        parser.process(piece.into());
    }
    let document = parser.finish().document;
    let options = Options {
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        pad_table_cells: false,
        bare_pre_as_code_block: true,
        nesting_depth_limit: NestingDepthLimit::Error(MOST_NESTING),
        ..Options::default()
    };
    let converter = HtmlToMarkdown::builder().options(options).skip_tags(SKIPPED_TAGS.to_vec()).build();
    converter.convert(&document).map_err(|_| format!("its elements are nested more than {MOST_NESTING} deep"))
}
