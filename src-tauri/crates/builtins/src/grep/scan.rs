//! Searches one file, whatever its size and encoding.

use std::io::{self, Read};
use std::path::Path;

use belay_os::opener::Opener;
use belay_text::{decode, decode_stream, is_binary};
use belay_tools::ToolError;
use grep_regex::{RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{Searcher, SearcherBuilder, Sink, SinkMatch};

use super::{Input, Mode};
use crate::files::open::{LARGEST_HELD, START, Until};
use crate::files::readable_size;
use crate::files::walk::Stop;

/// Enough to tell that a file is binary, and all of most source files.
const FIRST_READ: usize = 32 * 1024;

pub struct Pattern {
    pub matcher: RegexMatcher,
    multiline: bool,
    /// Lines are matched as Read shows them, unless the pattern asks for a carriage return.
    drops_returns: bool,
    /// It matches nothing but ASCII, so bytes without a match need not be decoded.
    only_ascii: bool,
    first_match_suffices: bool,
}

impl Pattern {
    pub fn new(input: &Input) -> Result<Self, ToolError> {
        let pattern = input.pattern.as_str();
        let build = |multiline: bool| {
            RegexMatcherBuilder::new()
                .case_insensitive(input.ignore_case == Some(true))
                .multi_line(true)
                .crlf(true)
                .dot_matches_new_line(input.multiline == Some(true))
                .line_terminator((!multiline).then_some(b'\n'))
                .build(pattern)
        };
        let mut multiline = input.multiline == Some(true);
        let mut matcher = build(multiline);
        // A pattern that spells out a line break can only mean to span lines.
        if matcher.as_ref().is_err_and(|error| matches!(error.kind(), grep_regex::ErrorKind::NotAllowed(_))) {
            (multiline, matcher) = (true, build(true));
        }
        let invalid = |error| {
            format!(
                "The pattern is not valid: {error}\nPut \\ before any of ()[]{{}}.*+?|^$ that is meant as text."
            )
        };
        Ok(Self {
            matcher: matcher.map_err(invalid)?,
            multiline,
            drops_returns: multiline && !pattern.contains("\\r") && !pattern.contains('\r'),
            only_ascii: !multiline && matches_only_ascii(pattern),
            first_match_suffices: input.output_mode == Some(Mode::FilesWithMatches),
        })
    }

    pub fn searcher(&self) -> SearcherBuilder {
        let mut builder = SearcherBuilder::new();
        builder.multi_line(self.multiline).heap_limit(Some(LARGEST_HELD as usize));
        builder
    }
}

/// Errs towards no: any class, and any escape but that of punctuation, might match more.
fn matches_only_ascii(pattern: &str) -> bool {
    let mut bytes = pattern.bytes();
    while let Some(byte) = bytes.next() {
        let is_plain = match byte {
            b'\\' => bytes.next().is_some_and(|next| next.is_ascii_punctuation() && !b"<>".contains(&next)),
            _ => byte.is_ascii() && !b".[".contains(&byte),
        };
        if !is_plain {
            return false;
        }
    }
    true
}

/// One thread's buffers, which serve file after file.
pub struct Scanner<'a> {
    pattern: &'a Pattern,
    /// A copy, since threads that share one contend for its scratch space.
    matcher: RegexMatcher,
    searcher: Searcher,
    buffer: Vec<u8>,
    opener: Opener,
}

impl<'a> Scanner<'a> {
    pub fn new(pattern: &'a Pattern) -> Self {
        Self::with(pattern, pattern.searcher().line_number(false).build())
    }

    pub fn with(pattern: &'a Pattern, searcher: Searcher) -> Self {
        let (matcher, buffer) = (pattern.matcher.clone(), vec![0; START as usize]);
        Self { pattern, matcher, searcher, buffer, opener: Opener::default() }
    }

    /// `None` for a binary file.
    pub fn count(&mut self, path: &Path, stop: Stop) -> io::Result<Option<usize>> {
        let mut counter = Counter { count: 0, go_on: !self.pattern.first_match_suffices };
        Ok(self.search(path, stop, &mut counter)?.then_some(counter.count))
    }

    /// Whether the file is text.
    pub fn search(
        &mut self,
        path: &Path,
        stop: Stop,
        sink: impl Sink<Error = io::Error>,
    ) -> io::Result<bool> {
        let mut file = self.opener.open(path)?;
        let mut length = file.read(&mut self.buffer[..FIRST_READ])?;
        if is_binary(&self.buffer[..length]) {
            return Ok(false);
        }
        while length < self.buffer.len() {
            match file.read(&mut self.buffer[length..])? {
                0 => break,
                more => length += more,
            }
        }
        let Self { pattern, matcher, searcher, buffer, .. } = self;
        let mut bytes = &buffer[..length];
        let mut whole;
        if length == buffer.len() {
            if !pattern.multiline {
                let text = decode_stream(bytes, Until { reader: file, stop });
                return searcher.search_reader(&*matcher, text, sink).map(|()| true).map_err(name_the_limit);
            }
            if file.metadata()?.len() > LARGEST_HELD {
                return Err(io::Error::other(format!(
                    "over {}, too large for multiline",
                    readable_size(LARGEST_HELD)
                )));
            }
            whole = bytes.to_vec();
            file.read_to_end(&mut whole)?;
            bytes = &whole;
        }
        if pattern.only_ascii {
            let mut probe = Counter { count: 0, go_on: false };
            searcher.search_slice(&*matcher, bytes, &mut probe)?;
            if probe.count == 0 {
                return Ok(true);
            }
        }
        let mut text = decode(bytes);
        if pattern.drops_returns && text.contains('\r') {
            text = text.replace("\r\n", "\n").into();
        }
        searcher.search_slice(&*matcher, text.as_bytes(), sink).map(|()| true)
    }
}

fn name_the_limit(error: io::Error) -> io::Error {
    match error.to_string().contains("allocation limit") {
        true => io::Error::other(format!("a line is over {}", readable_size(LARGEST_HELD))),
        false => error,
    }
}

struct Counter {
    count: usize,
    go_on: bool,
}

impl Sink for Counter {
    type Error = io::Error;

    fn matched(&mut self, _: &Searcher, _: &SinkMatch) -> io::Result<bool> {
        self.count += 1;
        Ok(self.go_on)
    }
}
