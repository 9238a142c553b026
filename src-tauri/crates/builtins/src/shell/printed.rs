//! What one command has printed, kept for the model and for the card's terminal.

use belay_output::{Capture, Captured};

use super::hidden::Hidden;

pub const TAIL_LINES: usize = 8;
/// In a flood, a frame of the card's terminal gets only this much.
const FRAME_BYTES: usize = 16 * 1024;

pub struct Printed {
    pub hidden: Hidden,
    /// Gone once the output has ended, which frees its file.
    pub capture: Option<Capture>,
    /// What was unread when the output ended.
    rest: Captured,
    last_tail: Vec<String>,
    /// Raw bytes that the card has not had.
    frame: Vec<u8>,
    pub bytes: u64,
    pub line_open: bool,
}

impl Printed {
    pub fn new(capture: Capture, hidden: Hidden) -> Self {
        let (rest, last_tail, frame) = Default::default();
        Self { hidden, capture: Some(capture), rest, last_tail, frame, bytes: 0, line_open: false }
    }

    pub fn push(&mut self, output: &[u8]) {
        self.bytes += output.len() as u64;
        self.line_open = !output.ends_with(b"\n");
        let output = self.hidden.mask(output);
        if let Some(capture) = &mut self.capture {
            capture.push_terminal(&output);
        }
        if self.frame.len() > 2 * FRAME_BYTES {
            self.frame.drain(..self.frame.len() - FRAME_BYTES);
        }
        self.frame.extend_from_slice(&output);
    }

    pub fn close(&mut self) {
        if let Some(mut capture) = self.capture.take() {
            capture.push_terminal(&self.hidden.finish());
            self.last_tail = capture.tail(TAIL_LINES);
            self.rest = capture.finish();
            self.frame = Vec::new();
        }
    }

    pub fn tail(&self) -> Vec<String> {
        self.capture.as_ref().map_or_else(|| self.last_tail.clone(), |capture| capture.tail(TAIL_LINES))
    }

    /// What the model has not had.
    pub fn take_new(&mut self) -> Captured {
        self.capture.as_mut().map_or_else(|| std::mem::take(&mut self.rest), Capture::take_new)
    }

    /// What the card's terminal has not had. Half a character waits for the next frame.
    pub fn take_frame(&mut self) -> String {
        let unfinished = self.frame.utf8_chunks().last().map_or(0, |chunk| chunk.invalid().len());
        let end = self.frame.len() - unfinished;
        let text =
            String::from_utf8_lossy(&self.frame[end.saturating_sub(FRAME_BYTES)..end]).replace('\n', "\r\n");
        self.frame.drain(..end);
        text
    }
}
