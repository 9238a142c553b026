//! Decodes a stream line by line, since each program that writes to it may use another encoding.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

/// How much text that is not UTF-8 is studied before its encoding counts as known.
const SAMPLE_BYTES: usize = 2048;
const MOST_WAITING_BYTES: usize = 4096;

#[derive(Default)]
pub struct Decoder {
    /// An unfinished line that is not ASCII. Its start can be valid UTF-8 by chance.
    waiting: Vec<u8>,
    sample: Vec<u8>,
    other_encoding: Option<&'static Encoding>,
}

impl Decoder {
    pub fn push(&mut self, bytes: &[u8], emit: impl FnMut(&str)) {
        let mut all = std::mem::take(&mut self.waiting);
        let bytes = if all.is_empty() {
            bytes
        } else {
            all.extend_from_slice(bytes);
            &all
        };
        let finished = memchr::memrchr2(b'\n', b'\r', bytes).map_or(0, |at| at + 1);
        let unfinished = &bytes[finished..];
        let ready = match unfinished {
            _ if unfinished.is_ascii() => bytes.len(),
            _ if unfinished.len() <= MOST_WAITING_BYTES => finished,
            _ => finished + whole_characters(unfinished),
        };
        self.decode(&bytes[..ready], emit);
        self.waiting = bytes[ready..].to_vec();
    }

    pub fn flush(&mut self, emit: impl FnMut(&str)) {
        let waiting = std::mem::take(&mut self.waiting);
        self.decode(&waiting, emit);
    }

    pub fn waiting_text(&self) -> Option<Cow<'_, str>> {
        let bytes = &self.waiting[..whole_characters(&self.waiting)];
        let other =
            || self.other_encoding.unwrap_or_else(|| detect(bytes)).decode_without_bom_handling(bytes).0;
        (!bytes.is_empty()).then(|| str::from_utf8(bytes).map_or_else(|_| other(), Cow::Borrowed))
    }

    fn decode(&mut self, bytes: &[u8], mut emit: impl FnMut(&str)) {
        if let Ok(text) = str::from_utf8(bytes) {
            return emit(text);
        }
        for line in bytes.split_inclusive(|byte| matches!(byte, b'\n' | b'\r')) {
            emit(&str::from_utf8(line).map_or_else(|_| self.decode_other(line), Cow::Borrowed));
        }
    }

    fn decode_other<'a>(&mut self, line: &'a [u8]) -> Cow<'a, str> {
        if self.sample.len() < SAMPLE_BYTES {
            self.sample.extend(line.iter().take(SAMPLE_BYTES).chain(b"\n"));
            self.other_encoding = Some(detect(&self.sample));
        }
        self.other_encoding.unwrap_or(UTF_8).decode_without_bom_handling(line).0
    }
}

/// A terminal adds single bytes to what it carries, so UTF-16 cannot be decoded as such.
fn detect(bytes: &[u8]) -> &'static Encoding {
    belay_text::detect(bytes).output_encoding()
}

/// The length of `bytes` without half a UTF-8 character at the end.
fn whole_characters(bytes: &[u8]) -> usize {
    str::from_utf8(bytes)
        .err()
        .filter(|error| error.error_len().is_none())
        .map_or(bytes.len(), |error| error.valid_up_to())
}
