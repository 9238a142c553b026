//! Reads control characters and escape sequences (ECMA-48), and applies those that move or erase text.
//!
//! Unlike a terminal's parser, this one ends any sequence at a line break, so a stray escape in
//! binary output hides at most the rest of its line.

use super::Screen;

#[derive(Default, Clone)]
pub struct Escapes {
    state: State,
}

#[derive(Default, Clone, Copy)]
enum State {
    #[default]
    Text,
    Escape,
    /// After `ESC (` and the like.
    Intermediate,
    /// After `ESC [`.
    Control(Parameters),
    /// A title, a link's address or an image.
    Hidden,
}

#[derive(Default, Clone, Copy)]
struct Parameters {
    values: [u16; 2],
    current: usize,
    private: bool,
}

impl Escapes {
    pub fn draw(&mut self, mut text: &str, screen: &mut Screen) {
        loop {
            if matches!(self.state, State::Text) {
                let plain = text.bytes().position(|byte| byte < b' ' || byte == 0x7f).unwrap_or(text.len());
                screen.write(&text[..plain]);
                text = &text[plain..];
                if let Some(rest) = text.strip_prefix("\r\n") {
                    screen.new_line();
                    text = rest;
                    continue;
                }
            }
            let mut characters = text.chars();
            let Some(character) = characters.next() else { return };
            text = characters.as_str();
            self.state = self.state.after(character, screen);
        }
    }
}

impl State {
    fn after(self, character: char, screen: &mut Screen) -> Self {
        match (self, character) {
            (_, '\x1b') => return Self::Escape,
            (_, '\n' | '\x0b' | '\x0c') | (Self::Escape, 'D' | 'E') => screen.new_line(),
            (Self::Hidden, '\x07') => {}
            (Self::Hidden, _) => return self,
            (_, '\r') => screen.go_to_column(0),
            (_, '\t') => screen.tab(),
            (_, '\x08') => screen.move_sideways(-1),
            (Self::Escape, '[') => return Self::Control(Parameters::default()),
            (Self::Escape, ']' | 'P' | 'X' | '^' | '_') => return Self::Hidden,
            (Self::Escape | Self::Intermediate, ' '..='/') => return Self::Intermediate,
            (Self::Escape, '7') => screen.save_cursor(),
            (Self::Escape, '8') => screen.restore_cursor(),
            (Self::Escape, 'M') => screen.up(1),
            (Self::Escape, 'c') => screen.new_page(true),
            (Self::Control(parameters), ' '..='?') => return Self::Control(parameters.with(character)),
            (Self::Control(parameters), _) => parameters.apply(character, screen),
            _ => {}
        }
        Self::Text
    }
}

impl Parameters {
    fn with(mut self, character: char) -> Self {
        match (character.to_digit(10), self.values.get_mut(self.current)) {
            (Some(digit), Some(value)) => *value = value.saturating_mul(10).saturating_add(digit as u16),
            (Some(_), None) => {}
            (None, _) if character == ';' => self.current += 1,
            (None, _) => self.private = true,
        }
        self
    }

    fn apply(self, action: char, screen: &mut Screen) {
        let [mode, second] = self.values.map(usize::from);
        let count = mode.max(1);
        match action {
            'h' | 'l' if self.private && matches!(mode, 47 | 1047 | 1049) => screen.new_page(action == 'h'),
            _ if self.private => {}
            'A' => screen.up(count),
            'B' | 'e' => screen.down(count),
            'C' | 'a' => screen.move_sideways(count as isize),
            'D' => screen.move_sideways(-(count as isize)),
            'E' => {
                screen.down(count);
                screen.go_to_column(0);
            }
            'F' => {
                screen.up(count);
                screen.go_to_column(0);
            }
            'G' | '`' => screen.go_to_column(count - 1),
            'H' | 'f' => screen.go_to(count - 1, second.max(1) - 1),
            'J' if mode == 0 => screen.erase_below(),
            'J' if mode >= 2 => screen.new_page(true),
            'K' => screen.erase_in_row(mode != 0, mode != 1),
            'P' => screen.delete(count),
            'X' => screen.blank(count),
            's' => screen.save_cursor(),
            'u' => screen.restore_cursor(),
            _ => {}
        }
    }
}
