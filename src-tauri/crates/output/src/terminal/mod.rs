//! Turns the bytes of a terminal into the text that a person would see on it.

mod decoder;
mod escapes;
mod screen;

use decoder::Decoder;
use escapes::Escapes;
pub use screen::Screen;

pub const TERMINAL_COLUMNS: u16 = 160;
pub const TERMINAL_ROWS: u16 = 40;

#[derive(Default)]
pub struct Terminal {
    decoder: Decoder,
    escapes: Escapes,
    pub screen: Screen,
}

impl Terminal {
    pub fn push(&mut self, bytes: &[u8]) {
        self.decoder.push(bytes, |text| self.escapes.draw(text, &mut self.screen));
    }

    /// Draws bytes that were waiting for the rest of their line or character.
    pub fn flush(&mut self) {
        self.decoder.flush(|text| self.escapes.draw(text, &mut self.screen));
    }

    /// The screen as it would be if the output ended here, when that differs from `screen`.
    pub fn preview(&self) -> Option<Screen> {
        let waiting = self.decoder.waiting_text()?;
        let mut screen = self.screen.clone();
        self.escapes.clone().draw(&waiting, &mut screen);
        Some(screen)
    }
}
