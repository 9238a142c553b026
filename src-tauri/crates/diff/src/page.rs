//! One file's diff as rows. Only the rows asked for are decoded, marked and highlighted.

use std::ops::Range;

use belay_protocol::{DiffPage, DiffRow, RowKind, Span, Token};
use belay_text::{Encoding, common_ends, detect, is_binary};
use similar::{DiffOp, DiffTag};

use crate::lines::{self, Hunks};
use crate::notes::invisible_changes;
use crate::syntax::{Highlighter, Tokens, spans};
use crate::words::changed_words;

/// In bytes. A longer line is cut to this much around its first change.
const LONGEST_ROW: usize = 2000;
const BEFORE_CHANGE: usize = 100;
/// How many lines that are not shown a page may parse, so that it knows it is in a comment or a string.
const UNSEEN_LINES: usize = 1000;
/// In a larger block of changed lines, old and new are paired by position alone.
const LARGEST_MATCHED_BLOCK: usize = 40;

pub struct FileDiff {
    path: String,
    old: Side,
    new: Side,
    blocks: Vec<Block>,
    notes: Vec<String>,
}

/// Lines that are all the same on both sides, or all different.
struct Block {
    hunk: u32,
    equal: bool,
    old: Range<usize>,
    new: Range<usize>,
}

impl Block {
    fn rows(&self) -> usize {
        if self.equal { self.new.len() } else { self.old.len() + self.new.len() }
    }
}

impl FileDiff {
    pub fn new(path: &str, before: &[u8], after: &[u8]) -> Self {
        if is_binary(before) || is_binary(after) {
            let note = format!("Binary file, {} bytes to {}", before.len(), after.len());
            return Self { notes: vec![note], ..Self::new(path, b"", b"") };
        }
        let (old, new) = (lines::split(before), lines::split(after));
        let Hunks { hunks, rough } = lines::hunks(&old, &new);
        let mut notes = invisible_changes(before, after);
        if rough {
            notes.push("Too many changes to compare closely, or to undo hunk by hunk".to_owned());
        }
        // Rough hunks count down from the top, so that `revert_hunk` never takes one for its own.
        let number = |index: usize| if rough { u32::MAX - index as u32 } else { index as u32 };
        let block = |index, operation: &DiffOp| Block {
            hunk: number(index),
            equal: operation.tag() == DiffTag::Equal,
            old: operation.old_range(),
            new: operation.new_range(),
        };
        let blocks = hunks
            .iter()
            .enumerate()
            .flat_map(|(index, hunk)| hunk.iter().map(move |each| block(index, each)));
        let (old, new) = (Side::new(before, &old), Side::new(after, &new));
        Self { path: path.to_owned(), old, new, blocks: blocks.collect(), notes }
    }

    pub fn page(&self, first_row: u32, count: u32) -> DiffPage {
        let wanted = first_row as usize..first_row as usize + count as usize;
        let mut painters = [&self.old, &self.new].map(|side| Painter::new(side, &self.path));
        let mut rows = Vec::new();
        let mut total = 0;
        for block in &self.blocks {
            let within =
                wanted.start.saturating_sub(total)..wanted.end.saturating_sub(total).min(block.rows());
            total += block.rows();
            if !within.is_empty() {
                let pairs = self.pairs(block);
                rows.extend(within.map(|index| self.row(block, &pairs, index, &mut painters)));
            }
        }
        let mut notes = self.notes.clone();
        if painters.iter().any(|painter| painter.cut) {
            notes.push("Very long lines are cut around their first change".to_owned());
        }
        DiffPage { rows, total_rows: total as u32, note: (!notes.is_empty()).then(|| notes.join(". ")) }
    }

    fn row(
        &self,
        block: &Block,
        pairs: &[(usize, usize)],
        index: usize,
        painters: &mut [Painter; 2],
    ) -> DiffRow {
        let [old_painter, new_painter] = painters;
        let marks = |(old, new): &(usize, usize)| changed_words(&self.old.line(*old), &self.new.line(*new));
        let (kind, old, new, spans) = if block.equal {
            let new = block.new.start + index;
            (RowKind::Context, Some(block.old.start + index), Some(new), new_painter.paint(new, &[]))
        } else if index < block.old.len() {
            let old = block.old.start + index;
            let [changed, _] = pairs.iter().find(|pair| pair.0 == old).map(marks).unwrap_or_default();
            (RowKind::Removed, Some(old), None, old_painter.paint(old, &changed))
        } else {
            let new = block.new.start + index - block.old.len();
            let [_, changed] = pairs.iter().find(|pair| pair.1 == new).map(marks).unwrap_or_default();
            (RowKind::Added, None, Some(new), new_painter.paint(new, &changed))
        };
        let number = |index: usize| index as u32 + 1;
        DiffRow { kind, hunk: block.hunk, old_line: old.map(number), new_line: new.map(number), spans }
    }

    /// Which old line became which new one: those that share the most at their ends go first.
    fn pairs(&self, block: &Block) -> Vec<(usize, usize)> {
        if block.equal || block.old.len() == block.new.len() || block.rows() > LARGEST_MATCHED_BLOCK {
            return block.old.clone().zip(block.new.clone()).collect();
        }
        let new_lines: Vec<_> = block.new.clone().map(|new| (new, self.new.line(new))).collect();
        let mut candidates = Vec::new();
        for old in block.old.clone() {
            let old_line = self.old.line(old);
            candidates.extend(new_lines.iter().map(|(new, new_line)| {
                let (prefix, suffix) = common_ends(old_line.trim(), new_line.trim());
                (std::cmp::Reverse(prefix + suffix), old, *new)
            }));
        }
        candidates.sort_unstable();
        let mut pairs: Vec<(usize, usize)> = Vec::new();
        for (_, old, new) in candidates {
            if pairs.iter().all(|pair| pair.0 != old && pair.1 != new) {
                pairs.push((old, new));
            }
        }
        pairs
    }
}

struct Side {
    bytes: Vec<u8>,
    encoding: &'static Encoding,
    /// Where each line starts, and then where the last one ends.
    borders: Vec<usize>,
}

impl Side {
    fn new(bytes: &[u8], lines: &[&[u8]]) -> Self {
        let mut borders = vec![0];
        for line in lines {
            borders.push(borders[borders.len() - 1] + line.len());
        }
        Self { bytes: bytes.to_vec(), encoding: detect(bytes), borders }
    }

    fn line(&self, index: usize) -> String {
        let bytes = &self.bytes[self.borders[index]..self.borders[index + 1]];
        self.encoding.decode_with_bom_removal(bytes).0.lines().next().unwrap_or_default().to_owned()
    }
}

/// Turns the lines of one side, in rising order, into spans.
struct Painter<'a> {
    side: &'a Side,
    path: &'a str,
    highlighter: Option<Highlighter>,
    next: usize,
    unseen_left: usize,
    cut: bool,
}

impl<'a> Painter<'a> {
    fn new(side: &'a Side, path: &'a str) -> Self {
        Self { side, path, highlighter: None, next: 0, unseen_left: UNSEEN_LINES, cut: false }
    }

    fn paint(&mut self, index: usize, changed: &[Range<usize>]) -> Vec<Span> {
        let line = self.side.line(index);
        let tokens = self.tokens(index, &line);
        if line.len() <= LONGEST_ROW {
            return spans(&line, 0..line.len(), &tokens, changed);
        }
        self.cut = true;
        let first_change = changed.first().map_or(0, |range| range.start);
        let start = line.floor_char_boundary(first_change.saturating_sub(BEFORE_CHANGE));
        let end = line.floor_char_boundary(start + LONGEST_ROW);
        let left_out = |part: &str| {
            let text = format!("[… {} characters …]", part.chars().count());
            (!part.is_empty()).then_some(Span { text, token: Some(Token::Comment), changed: false })
        };
        let shown = spans(&line, start..end, &tokens, changed);
        left_out(&line[..start]).into_iter().chain(shown).chain(left_out(&line[end..])).collect()
    }

    fn tokens(&mut self, index: usize, line: &str) -> Tokens {
        let highlighter =
            self.highlighter.get_or_insert_with(|| Highlighter::new(self.path, &self.side.line(0)));
        match self.unseen_left.checked_sub(index - self.next) {
            Some(left) => {
                self.unseen_left = left;
                for unseen in self.next..index {
                    highlighter.line(&self.side.line(unseen));
                }
            }
            None => highlighter.restart(),
        }
        self.next = index + 1;
        highlighter.line(line)
    }
}
