//! Finds how a file is encoded, decodes it, and changes it without touching its other bytes.

use std::borrow::Cow;
use std::io::Read;
use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
pub use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs::{GBK, WINDOWS_1252};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The detector is slow, and this much past the first byte that is not ASCII settles it.
const DETECTION_SAMPLE: usize = 64 * 1024;
const BINARY_SAMPLE: usize = 8000;

pub fn detect(bytes: &[u8]) -> &'static Encoding {
    guess(bytes, true)
}

/// The start of a file may end inside a character.
fn guess(bytes: &[u8], whole: bool) -> &'static Encoding {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return encoding;
    }
    if std::str::from_utf8(bytes).is_ok() {
        return UTF_8;
    }
    let end = bytes.len().min(Encoding::ascii_valid_up_to(bytes) + DETECTION_SAMPLE);
    if is_damaged_utf8(&bytes[..end]) {
        return UTF_8;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[..end], whole && end == bytes.len());
    let guess = detector.guess(None, Utf8Detection::Allow);
    // The detector takes `µm` for a Chinese character. Real text of that kind has high bytes in runs.
    let has_runs = bytes[..end].windows(2).any(|pair| !pair[0].is_ascii() && !pair[1].is_ascii());
    if guess.is_single_byte() || guess == UTF_8 || has_runs { guess } else { WINDOWS_1252 }
}

/// One stray byte rules UTF-8 out for the detector, which would garble all the rest of the file.
fn is_damaged_utf8(bytes: &[u8]) -> bool {
    let sound = bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars()).filter(|c| !c.is_ascii());
    sound.count() >= 8 * bytes.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()).count()
}

/// Decodes a file that is too large to hold. Its `start` decides the encoding, and UTF-8 passes
/// through unchecked.
pub fn decode_stream(start: &[u8], rest: impl Read) -> impl Read {
    let encoding = Some(guess(start, false)).filter(|encoding| *encoding != UTF_8);
    DecodeReaderBytesBuilder::new()
        .encoding(encoding)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(start.chain(rest))
}

/// The text of a whole file, without its byte order mark.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    detect(bytes).decode(bytes).0
}

/// Whether the start of a file holds a NUL character, which is also git's test.
pub fn is_binary(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(BINARY_SAMPLE)];
    match Encoding::for_bom(start) {
        Some((encoding, _)) => encoding.decode(start).0.contains('\0'),
        None => memchr::memchr(0, start).is_some(),
    }
}

/// Why text cannot be put into a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SpliceError {
    /// The file's encoding has no such character.
    Unencodable(char),
    /// The place holds or borders on bytes that are not valid in the file's encoding.
    Damaged,
}

/// A file's bytes together with their text.
pub struct Decoded<'a> {
    bytes: &'a [u8],
    pub encoding: &'static Encoding,
    pub text: Cow<'a, str>,
}

impl<'a> Decoded<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let encoding = detect(bytes);
        Self { bytes, encoding, text: encoding.decode(bytes).0 }
    }

    /// What a reader should know of how the text was decoded, unless it is plainly UTF-8.
    pub fn remark(&self) -> Option<String> {
        let name = self.encoding.name();
        match (self.encoding == UTF_8, Encoding::for_bom(self.bytes).is_some()) {
            (false, true) => Some(format!("Decoded as {name}.")),
            (false, false) => Some(format!("Decoded as {name}, which is a guess.")),
            (true, false) if self.may_be_gbk() => {
                let other: String =
                    GBK.decode(self.bytes).0.chars().filter(|c| !c.is_ascii()).take(20).collect();
                Some(format!("The encoding is uncertain: shown as UTF-8, but in GBK it holds {other}."))
            }
            (true, _) => None,
        }
    }

    /// A few Chinese characters in GBK can be valid UTF-8 too, where they read as phonetic letters.
    fn may_be_gbk(&self) -> bool {
        let fits = |c: char| c.len_utf8() == 2 && u32::from(c) % 64 > 32;
        let beyond_ascii = || self.text.chars().filter(|c| !c.is_ascii());
        !self.bytes.is_ascii()
            && beyond_ascii().all(fits)
            && beyond_ascii().any(|c| matches!(c, '\u{180}'..='\u{2ff}'))
    }

    /// The file with some ranges of its text replaced. The ranges are in order and do not overlap.
    pub fn splice(&self, replacements: &[(Range<usize>, String)]) -> Result<Vec<u8>, SpliceError> {
        let mut byte_offset = self.byte_offsets();
        let mut spliced = Vec::with_capacity(self.bytes.len());
        let mut copied = 0;
        for (range, text) in replacements {
            let start = byte_offset(range.start)?;
            spliced.extend(&self.bytes[copied..start]);
            spliced.extend(&*encode(text, self.encoding)?);
            copied = byte_offset(range.end)?;
            // Text that was read from invalid bytes cannot be written back as those bytes.
            let replaced = &self.bytes[start..copied];
            if text.contains(char::REPLACEMENT_CHARACTER)
                && self.encoding.decode_without_bom_handling(replaced).1
            {
                return Err(SpliceError::Damaged);
            }
        }
        spliced.extend(&self.bytes[copied..]);
        Ok(spliced)
    }

    /// Maps rising offsets in the text to offsets in the bytes.
    fn byte_offsets(&self) -> impl FnMut(usize) -> Result<usize, SpliceError> {
        let mut read = Encoding::for_bom(self.bytes).map_or(0, |(_, length)| length);
        let mut written = 0;
        let same = self.text.as_bytes() == &self.bytes[read..];
        let mut decoder = self.encoding.new_decoder_without_bom_handling();
        move |offset| {
            if same {
                return Ok(read + offset);
            }
            while written < offset && read < self.bytes.len() {
                let last = read + 1 == self.bytes.len();
                written += decoder.decode_to_utf8(&self.bytes[read..=read], &mut [0; 32], last).2;
                read += 1;
            }
            if written == offset { Ok(read) } else { Err(SpliceError::Damaged) }
        }
    }
}

fn encode<'a>(text: &'a str, encoding: &'static Encoding) -> Result<Cow<'a, [u8]>, SpliceError> {
    // The library follows the web, which decodes UTF-16 but never writes it.
    if encoding == UTF_16LE {
        return Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    }
    if encoding == UTF_16BE {
        return Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    let bytes = encoding.encode(text).0;
    let read_back = encoding.decode_without_bom_handling(&bytes).0;
    match text.chars().zip(read_back.chars()).find(|(wanted, got)| wanted != got) {
        Some((wanted, _)) => Err(SpliceError::Unencodable(wanted)),
        None => Ok(bytes),
    }
}

/// The length of the first line in `bytes`, with its line feed, if it has one.
pub fn line_length(bytes: &[u8], encoding: &'static Encoding) -> Option<usize> {
    let line_feed = match encoding {
        _ if encoding == UTF_16LE => [b'\n', 0],
        _ if encoding == UTF_16BE => [0, b'\n'],
        _ => return memchr::memchr(b'\n', bytes).map(|at| at + 1),
    };
    bytes.as_chunks().0.iter().position(|unit| *unit == line_feed).map(|at| (at + 1) * 2)
}

/// How many bytes two texts share at the start, and then at the end, in whole characters.
pub fn common_ends(a: &str, b: &str) -> (usize, usize) {
    let prefix = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count());
    let suffix = a[prefix..].bytes().rev().zip(b[prefix..].bytes().rev()).take_while(|(a, b)| a == b).count();
    (prefix, a.len() - a.ceil_char_boundary(a.len() - suffix))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replace(bytes: &[u8], old: &str, new: &str) -> Result<Vec<u8>, SpliceError> {
        let decoded = Decoded::new(bytes);
        let at = decoded.text.find(old).unwrap();
        decoded.splice(&[(at..at + old.len(), new.to_owned())])
    }

    #[test]
    fn a_splice_keeps_every_other_byte() {
        assert_eq!(replace(b"\xef\xbb\xbf\xffa\xff", "a", "é").unwrap(), b"\xef\xbb\xbf\xff\xc3\xa9\xff");
        assert_eq!(replace(b"\xfe\xff\0a\0b", "a", "海").unwrap(), b"\xfe\xff\x6d\x77\0b");
        assert_eq!(replace(b"caf\xe9 cr\xe8me", "me", "mé").unwrap(), b"caf\xe9 cr\xe8m\xe9");
    }

    #[test]
    fn a_splice_that_would_lose_something_is_refused() {
        assert_eq!(replace(b"caf\xe9 cr\xe8me", "me", "&海"), Err(SpliceError::Unencodable('海')));
        assert_eq!(replace(b"\xef\xbb\xbf\xe6a", "a", "b"), Err(SpliceError::Damaged));
        assert_eq!(replace(b"\xef\xbb\xbfa\xffb", "a\u{fffd}b", "c\u{fffd}d"), Err(SpliceError::Damaged));
    }

    #[test]
    fn one_stray_byte_does_not_garble_a_file() {
        let text = "这一整行都是完好的文字";
        assert_eq!(decode(&[b"\xb5", text.as_bytes()].concat()), format!("\u{fffd}{text}"));
    }

    #[test]
    fn utf16_is_text_and_its_lines_end_on_whole_units() {
        let bytes = b"\xff\xfe\x0a\x4e\n\0a\0";
        assert!(!is_binary(bytes) && is_binary(b"a\0") && is_binary(b"\xff\xfe\0\0a\0\0\0"));
        assert_eq!(line_length(bytes, detect(bytes)), Some(6));
    }
}
