//! Keeps what a person typed unseen out of the output, even if the program prints it back.

use std::borrow::Cow;
use std::sync::Arc;

use belay_os::terminal::Echo;
use belay_output::MASK;
use parking_lot::Mutex;

use super::waiting::asks_for_secret;

/// Anything shorter is masked only when it is surely a secret, and only in its own command.
const SHORTEST: usize = 4;

/// The secrets typed into any command of a conversation.
pub type Typed = Arc<Mutex<Vec<Vec<u8>>>>;

#[derive(Default)]
pub struct Hidden {
    everywhere: Typed,
    here: Vec<Vec<u8>>,
    line: String,
    surely_secret: bool,
    /// The program itself has shown the start of the line, as a REPL does.
    shown: bool,
    /// The end of the output, while it may be the start of a secret.
    held: Vec<u8>,
}

impl Hidden {
    pub fn new(everywhere: Typed) -> Self {
        Self { everywhere, ..Self::default() }
    }

    /// Call it before the keys reach the program. `prompt` is the last line on the screen.
    pub fn note_keys(&mut self, keys: &str, echo: Echo, prompt: &str) {
        let keys = keys.replace("\x1b[200~", "").replace("\x1b[201~", "");
        if echo == Echo::On {
            return self.end_line();
        }
        if echo == Echo::UpToProgram && keys.starts_with('\x1b') {
            return;
        }
        self.shown =
            echo == Echo::UpToProgram && self.line.len() > 2 && prompt.ends_with(self.line.trim_end());
        for key in keys.chars() {
            self.surely_secret |= echo == Echo::Off || asks_for_secret(prompt);
            match key {
                '\r' | '\n' | '\x04' => self.end_line(),
                '\x7f' | '\x08' => drop(self.line.pop()),
                '\x03' | '\x15' => self.line.clear(),
                '\x17' => self.line.truncate(self.line.trim_end().rfind(' ').map_or(0, |space| space + 1)),
                key => self.line.push(key),
            }
        }
        // A program that takes single keys may not wait for the end of the line.
        if echo == Echo::UpToProgram && !self.shown && self.line.len() >= SHORTEST {
            self.here.push(self.line.clone().into());
        }
    }

    fn end_line(&mut self) {
        let line = std::mem::take(&mut self.line);
        let (secret, surely) = (line.trim(), std::mem::take(&mut self.surely_secret));
        match (surely, secret.len()) {
            (true, SHORTEST..) => self.everywhere.lock().push(secret.into()),
            (true, 1..) => self.here.push(secret.into()),
            (false, SHORTEST..) if !self.shown => self.here.push(secret.into()),
            _ => {}
        }
        self.shown = false;
    }

    pub fn mask<'a>(&mut self, output: &'a [u8]) -> Cow<'a, [u8]> {
        if self.here.is_empty() && self.everywhere.lock().is_empty() {
            return Cow::Borrowed(output);
        }
        self.held.extend_from_slice(output);
        Cow::Owned(self.release(true))
    }

    /// What was held back, once the output has ended.
    pub fn finish(&mut self) -> Vec<u8> {
        self.end_line();
        self.release(false)
    }

    fn release(&mut self, more_may_come: bool) -> Vec<u8> {
        let everywhere = self.everywhere.lock();
        let secrets = || everywhere.iter().chain(&self.here);
        let (mut released, mut rest) = (Vec::with_capacity(self.held.len()), &self.held[..]);
        while let [first, ..] = rest {
            let candidates = || secrets().filter(|secret| secret.first() == Some(first));
            if more_may_come
                && candidates().any(|secret| secret.len() > rest.len() && secret.starts_with(rest))
            {
                break;
            }
            let found = candidates().filter(|secret| rest.starts_with(secret)).map(Vec::len).max();
            released.extend_from_slice(if found.is_some() { MASK.as_bytes() } else { &rest[..1] });
            rest = &rest[found.unwrap_or(1)..];
        }
        self.held = rest.to_vec();
        released
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn masks_what_was_typed_however_the_output_is_cut() {
        for (keys, echo, prompt, output, expected) in [
            ("hunter2\r", Echo::Off, "", "hhunter2 hunt", "h# hunt"),
            ("x\x15huntex\x7fr2\r", Echo::Off, "", "(hunter2)", "(#)"),
            ("密码\r", Echo::Off, "", "是密码", "是#"),
            ("42\r", Echo::Off, "", "is 42", "is #"),
            ("123456", Echo::UpToProgram, "Code", "is 123456.", "is #."),
            ("abc\r", Echo::UpToProgram, "Password:", "is abc", "is #"),
            ("y\r", Echo::UpToProgram, "Go on?", "yes", "yes"),
            ("print\r", Echo::UpToProgram, ">>> {}", "print", "print"),
            ("visible\r", Echo::On, "Password:", "visible", "visible"),
        ] {
            for size in 1..=output.len() {
                let mut hidden = Hidden::default();
                for (at, key) in keys.char_indices() {
                    hidden.note_keys(&key.to_string(), echo, &prompt.replace("{}", &keys[..at]));
                }
                let mut masked: Vec<u8> =
                    output.as_bytes().chunks(size).flat_map(|part| hidden.mask(part).into_owned()).collect();
                masked.extend(hidden.finish());
                assert_eq!(String::from_utf8(masked).unwrap(), expected.replace('#', MASK), "{keys:?}");
            }
        }
    }
}
