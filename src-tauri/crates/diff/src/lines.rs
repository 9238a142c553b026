//! Compares two files line by line, on their bytes.

use std::time::{Duration, Instant};

use belay_protocol::LineCounts;
use belay_text::{Encoding, UTF_8, is_binary, line_length};
use similar::{Algorithm, DiffOp, DiffTag, capture_diff_slices_deadline, group_diff_ops};

const CONTEXT_LINES: usize = 3;
/// So few lines are quick to compare, and their diff should not depend on how busy the machine is.
const ALWAYS_EXACT_LINES: usize = 2000;
const COUNT_DEADLINE: Duration = Duration::from_millis(200);
const HUNK_DEADLINE: Duration = Duration::from_secs(3);

/// Lines keep their endings, and the first its byte order mark, so that they add up to the file.
pub fn split(mut bytes: &[u8]) -> Vec<&[u8]> {
    // Line feeds are the same in all the encodings that have no mark.
    let encoding = Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding);
    let mut lines = Vec::new();
    while !bytes.is_empty() {
        let (line, rest) = bytes.split_at(line_length(bytes, encoding).unwrap_or(bytes.len()));
        lines.push(line);
        bytes = rest;
    }
    lines
}

pub struct Hunks {
    pub hunks: Vec<Vec<DiffOp>>,
    /// Out of time: the diff is true but coarse, and another run may divide it differently.
    pub rough: bool,
}

pub fn hunks(old: &[&[u8]], new: &[&[u8]]) -> Hunks {
    let (operations, rough) = compare(old, new, HUNK_DEADLINE);
    Hunks { rough, hunks: group_diff_ops(operations, CONTEXT_LINES) }
}

/// Also says whether the time ran out.
fn compare(old: &[&[u8]], new: &[&[u8]], time: Duration) -> (Vec<DiffOp>, bool) {
    let deadline = (old.len() + new.len() > ALWAYS_EXACT_LINES).then(|| Instant::now() + time);
    let operations = capture_diff_slices_deadline(Algorithm::Myers, old, new, deadline);
    (operations, deadline.is_some_and(|deadline| Instant::now() >= deadline))
}

/// `None` if either version is binary.
pub fn count_lines(before: &[u8], after: &[u8]) -> Option<LineCounts> {
    if is_binary(before) || is_binary(after) {
        return None;
    }
    let (old, new) = (split(before), split(after));
    let (operations, _) = compare(&old, &new, COUNT_DEADLINE);
    let equal = operations.iter().filter(|operation| operation.tag() == DiffTag::Equal);
    let kept: usize = equal.map(|operation| operation.old_range().len()).sum();
    Some(LineCounts { added: (new.len() - kept) as u32, removed: (old.len() - kept) as u32 })
}

/// `after`, with one hunk as it was in `before`. Hunks are numbered as in [`crate::FileDiff`]'s rows.
/// `None` if there is no such hunk, or no way to be sure that it is the one that was shown.
pub fn revert_hunk(before: &[u8], after: &[u8], hunk: u32) -> Option<Vec<u8>> {
    if is_binary(before) || is_binary(after) {
        return None;
    }
    let (old, new) = (split(before), split(after));
    let Hunks { hunks, rough: false } = hunks(&old, &new) else { return None };
    let (old_range, new_range) = extent(hunks.get(hunk as usize)?);
    Some([&new[..new_range.start], &old[old_range], &new[new_range.end..]].concat().concat())
}

/// The lines that a hunk covers on each side. A hunk starts with context, or at the top of the file.
fn extent(hunk: &[DiffOp]) -> (std::ops::Range<usize>, std::ops::Range<usize>) {
    let (old, new) = match hunk.first() {
        Some(&DiffOp::Equal { old_index, new_index, .. }) => (old_index, new_index),
        _ => (0, 0),
    };
    let old_length: usize = hunk.iter().map(|operation| operation.old_range().len()).sum();
    let new_length: usize = hunk.iter().map(|operation| operation.new_range().len()).sum();
    (old..old + old_length, new..new + new_length)
}
