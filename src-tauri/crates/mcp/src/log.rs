//! The newest of what a server printed, and of what passed between it and Belay.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use belay_protocol::{ServerLog, Traffic};
use parking_lot::Mutex;

use crate::Surroundings;

const MOST_LINES: usize = 300;
const LINE_CHARACTERS: usize = 2000;
/// Much more than is kept, so that a secret is still whole when it is masked.
pub(crate) const LINE_BYTES: usize = 32 << 10;

pub(crate) struct Log {
    surroundings: Arc<dyn Surroundings>,
    printed: Mutex<VecDeque<String>>,
    traffic: Mutex<VecDeque<Traffic>>,
}

impl Log {
    pub fn new(surroundings: Arc<dyn Surroundings>) -> Self {
        Self { surroundings, printed: Mutex::default(), traffic: Mutex::default() }
    }

    pub fn print(&self, line: &str) {
        push(&self.printed, self.tidy(line));
    }

    pub fn message(&self, sent: bool, message: &impl serde::Serialize) {
        let json = self.tidy(&serde_json::to_string(message).unwrap_or_default());
        let at = UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        push(&self.traffic, Traffic { at, sent, json });
    }

    /// Masked and short.
    pub fn tidy(&self, text: &str) -> String {
        let start = &text[..text.floor_char_boundary(LINE_BYTES)];
        belay_text::shorten(&self.surroundings.secrets().mask(start), LINE_CHARACTERS)
    }

    /// Masked once more, since a secret may have become known later.
    pub fn read(&self) -> ServerLog {
        let masked = |traffic: &Traffic| Traffic { json: self.tidy(&traffic.json), ..*traffic };
        let stderr = self.printed.lock().iter().map(|line| self.tidy(line)).collect();
        ServerLog { stderr, traffic: self.traffic.lock().iter().map(masked).collect() }
    }
}

fn push<T>(lines: &Mutex<VecDeque<T>>, line: T) {
    let mut lines = lines.lock();
    if lines.len() == MOST_LINES {
        lines.pop_front();
    }
    lines.push_back(line);
}

/// Cuts a stream into lines, and keeps the start of each.
#[derive(Default)]
pub(crate) struct Lines(Vec<u8>);

impl Lines {
    /// No bytes mean that the stream has ended.
    pub fn take_in(&mut self, bytes: &[u8], mut each: impl FnMut(&str)) {
        for piece in if bytes.is_empty() { b"\n" } else { bytes }.split_inclusive(|&byte| byte == b'\n') {
            self.0.extend(piece.iter().take(LINE_BYTES - self.0.len()));
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.0);
                if !line.trim_ascii().is_empty() {
                    each(String::from_utf8_lossy(&line).trim_end());
                }
            }
        }
    }
}
