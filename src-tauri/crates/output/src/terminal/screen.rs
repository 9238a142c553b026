//! The newest text, which a program can still draw over.
//!
//! It is one string of whole lines, not a grid, so plain output is only appended, tabs survive and
//! a long line stays one line. Rows are worked out when the cursor moves.

use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::{TERMINAL_COLUMNS, TERMINAL_ROWS};

const COLUMNS: usize = TERMINAL_COLUMNS as usize;
const ROWS: usize = TERMINAL_ROWS as usize;
/// More than a screenful of three-byte characters.
const MOST_LIVE_BYTES: usize = 20_000;

#[derive(Default, Clone)]
pub struct Screen {
    text: String,
    /// `None` at the end of the text, where plain output keeps it.
    cursor: Option<Cursor>,
    saved: Option<Cursor>,
    /// Where the text after the last clearing starts. The cursor never goes above it.
    top: usize,
    /// The program cleared the screen, so what is on it now is its own to draw over.
    cleared: bool,
    /// The cursor was sent to the top corner and nothing has been written since.
    at_home: bool,
    /// Spaces at the end of this line may only be there to wipe older text.
    overwritten: bool,
}

#[derive(Clone, Copy)]
struct Cursor {
    /// The offset of the start of the row.
    row: usize,
    column: usize,
}

fn advance(column: usize, character: char) -> usize {
    match character {
        '\t' => (column / 8 + 1) * 8,
        _ => column + character.width().unwrap_or(0),
    }
}

/// The bytes of `text` that take a row from column `from` to column `to`, and the column reached.
fn span(text: &str, from: usize, to: usize) -> (usize, usize) {
    let mut column = from;
    for (at, character) in text.char_indices() {
        let next = advance(column, character);
        // No row holds more accents than this.
        if character == '\n' || (column >= to && (next > column || to == 0)) || at > 16 * COLUMNS {
            return (at, column.max(if character == '\n' { 0 } else { to }));
        }
        column = next;
    }
    (text.len(), column)
}

impl Screen {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Adds text as it is, control characters and all.
    pub fn append(&mut self, text: &str) {
        self.cursor = None;
        self.text.push_str(text);
    }

    /// How much of the text is final, if `lines` finished lines may still be drawn over.
    pub fn settled(&self, lines: usize) -> usize {
        let start = self.start_of_last(lines + 1);
        let start = self.cursor.map_or(start, |cursor| start.min(self.line_start(cursor.row)));
        start.max(self.text.floor_char_boundary(self.text.len().saturating_sub(MOST_LIVE_BYTES)))
    }

    pub fn forget(&mut self, bytes: usize) {
        self.replace(0..bytes, "");
        self.top = self.top.saturating_sub(bytes);
        if let Some(cursor) = &mut self.cursor {
            cursor.row = cursor.row.saturating_sub(bytes);
        }
    }

    /// The text without the blank rows that erasing left under the cursor.
    pub fn visible(&self) -> &str {
        let used = self.text.trim_end_matches([' ', '\n']).len();
        let end = match self.cursor {
            Some(cursor) if used <= cursor.row => cursor.row,
            Some(_) => self.text[used..].find('\n').map_or(self.text.len(), |at| used + at + 1),
            None => self.text.len(),
        };
        if self.overwritten { self.text[..end].trim_end_matches(' ') } else { &self.text[..end] }
    }

    pub fn write(&mut self, mut text: &str) {
        while !text.is_empty() {
            self.at_home = false;
            let Some(mut cursor) = self.cursor else { return self.text.push_str(text) };
            if cursor.column >= COLUMNS {
                cursor = Cursor { row: self.seek(cursor.row, COLUMNS).0, column: 0 };
            }
            let (start, reached) = self.seek(cursor.row, cursor.column);
            let padding = " ".repeat(cursor.column.saturating_sub(reached));
            if start == self.text.len() {
                self.append(&padding);
                continue;
            }
            let (length, column) = span(text, cursor.column, COLUMNS);
            let (end, _) = self.seek(cursor.row, column);
            self.overwritten |= end > start;
            self.replace(start..end, &(padding + &text[..length]));
            self.cursor = Some(Cursor { column, ..cursor });
            text = &text[length..];
        }
    }

    pub fn tab(&mut self) {
        match self.cursor {
            Some(cursor) if !self.is_line_end(self.seek(cursor.row, cursor.column).0) => {
                self.go_to_column(advance(cursor.column, '\t'));
            }
            _ => self.write("\t"),
        }
    }

    pub fn new_line(&mut self) {
        self.at_home = false;
        if self.overwritten {
            self.overwritten = false;
            let row = self.locate().row;
            let end = self.seek(row, COLUMNS).0;
            if self.is_line_end(end) {
                self.replace(row + self.text[row..end].trim_end_matches(' ').len()..end, "");
            }
        }
        match self.cursor.and_then(|cursor| self.row_below(cursor.row)) {
            Some(row) => self.cursor = Some(Cursor { row, column: 0 }),
            None => self.append("\n"),
        }
    }

    pub fn go_to_column(&mut self, column: usize) {
        self.cursor = Some(Cursor { column: column.min(COLUMNS - 1), ..self.locate() });
    }

    pub fn move_sideways(&mut self, columns: isize) {
        let column = self.locate().column;
        self.go_to_column(column.saturating_add_signed(columns));
    }

    pub fn up(&mut self, rows: usize) {
        let mut cursor = self.locate();
        let top = self.top.max(self.start_of_last(ROWS));
        for _ in 0..rows.min(ROWS) {
            if cursor.row > top {
                let above = self.text.floor_char_boundary(cursor.row - 1);
                cursor.row = self.cursor_at(above).row;
            }
        }
        self.cursor = Some(cursor);
    }

    pub fn down(&mut self, rows: usize) {
        let mut cursor = self.locate();
        let mut lines = self.text[self.top.max(self.start_of_last(ROWS))..].matches('\n').count() + 1;
        for _ in 0..rows.min(ROWS) {
            match self.row_below(cursor.row) {
                Some(row) => cursor.row = row,
                None if lines < ROWS => {
                    self.text.push('\n');
                    lines += 1;
                    cursor.row = self.text.len();
                }
                None => break,
            }
        }
        self.cursor = Some(cursor);
    }

    pub fn go_to(&mut self, row: usize, column: usize) {
        self.at_home = row == 0 && column == 0;
        if self.at_home && !self.cleared {
            self.new_page(true);
        }
        self.cursor =
            Some(Cursor { row: self.top.max(self.start_of_last(ROWS)), column: column.min(COLUMNS - 1) });
        self.down(row);
    }

    pub fn save_cursor(&mut self) {
        self.saved = Some(self.locate());
    }

    pub fn restore_cursor(&mut self) {
        self.cursor = self.saved.filter(|saved| saved.row >= self.top).or(self.cursor);
    }

    /// Stands in for clearing the screen: what was there stays above, out of the cursor's reach.
    pub fn new_page(&mut self, cleared: bool) {
        self.replace(self.visible().len()..self.text.len(), "");
        if !self.text.is_empty() && !self.text.ends_with('\n') {
            self.text.push('\n');
        }
        (self.top, self.cursor, self.cleared, self.overwritten) = (self.text.len(), None, cleared, false);
    }

    pub fn erase_below(&mut self) {
        if self.at_home {
            self.new_page(true);
        } else if let Some(cursor) = self.cursor {
            self.replace(self.seek(cursor.row, cursor.column).0..self.text.len(), "");
        }
    }

    pub fn erase_in_row(&mut self, before: bool, after: bool) {
        if !before && self.cursor.is_none() {
            return;
        }
        let cursor = self.locate();
        self.cursor = Some(cursor);
        let from = if before { 0 } else { cursor.column };
        let to = if after { COLUMNS } else { cursor.column + 1 };
        self.erase(cursor.row, from..to);
    }

    pub fn blank(&mut self, count: usize) {
        if let Some(cursor) = self.cursor {
            self.erase(cursor.row, cursor.column..COLUMNS.min(cursor.column + count));
        }
    }

    pub fn delete(&mut self, count: usize) {
        if let Some(Cursor { row, column }) = self.cursor {
            self.replace(
                self.seek(row, column).0..self.seek(row, (column + count).min(COLUMNS).max(column)).0,
                "",
            );
        }
    }

    fn erase(&mut self, row: usize, columns: Range<usize>) {
        let (start, end) =
            (self.seek(row, columns.start).0, self.seek(row, columns.end.max(columns.start)).0);
        let spaces = if self.is_line_end(end) { 0 } else { columns.len() };
        self.overwritten |= spaces > 0;
        self.replace(start..end, &" ".repeat(spaces));
    }

    fn replace(&mut self, range: Range<usize>, text: &str) {
        if let Some(saved) = self.saved.as_mut().filter(|saved| saved.row > range.start) {
            saved.row = saved.row.saturating_sub(range.end) + range.start + text.len();
        }
        self.text.replace_range(range, text);
    }

    fn locate(&self) -> Cursor {
        self.cursor.unwrap_or_else(|| self.cursor_at(self.text.len()))
    }

    fn cursor_at(&self, offset: usize) -> Cursor {
        let mut row = self.line_start(offset);
        loop {
            let (length, column) = span(&self.text[row..offset], 0, COLUMNS);
            if row + length == offset {
                return Cursor { row, column };
            }
            row += length;
        }
    }

    /// The offset of a column, and the column reached if the row is shorter.
    fn seek(&self, row: usize, column: usize) -> (usize, usize) {
        let (length, reached) = span(&self.text[row..], 0, column);
        (row + length, reached)
    }

    fn row_below(&self, row: usize) -> Option<usize> {
        let (end, _) = self.seek(row, COLUMNS);
        self.text.as_bytes().get(end).map(|&byte| end + usize::from(byte == b'\n'))
    }

    fn is_line_end(&self, offset: usize) -> bool {
        self.text.as_bytes().get(offset).is_none_or(|&byte| byte == b'\n')
    }

    fn line_start(&self, offset: usize) -> usize {
        memchr::memrchr(b'\n', &self.text.as_bytes()[..offset]).map_or(0, |at| at + 1)
    }

    /// The unfinished line counts as one, even when empty.
    fn start_of_last(&self, lines: usize) -> usize {
        memchr::memrchr_iter(b'\n', self.text.as_bytes()).nth(lines - 1).map_or(0, |at| at + 1)
    }
}
