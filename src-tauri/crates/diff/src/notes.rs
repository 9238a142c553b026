//! Puts into words the changes that rows of text cannot show.

use belay_text::{Decoded, Encoding};

pub fn invisible_changes(before: &[u8], after: &[u8]) -> Vec<String> {
    if before.is_empty() || after.is_empty() {
        return Vec::new();
    }
    let (old, new) = (Decoded::new(before), Decoded::new(after));
    let mut notes = Vec::new();
    let marks = (Encoding::for_bom(before).is_some(), Encoding::for_bom(after).is_some());
    // ASCII is part of every encoding that has no mark, and a guess may shift with the text.
    if old.encoding != new.encoding && (old.text == new.text || marks != (false, false)) {
        notes.push(format!("Encoding changed from {} to {}", old.encoding.name(), new.encoding.name()));
    } else {
        notes.extend(added_or_removed("Byte order mark", marks));
    }
    if let (Some(from), Some(to)) = (line_endings(&old.text), line_endings(&new.text))
        && from != to
    {
        notes.push(format!("Line endings changed from {from} to {to}"));
    }
    notes.extend(added_or_removed("Final newline", (old.text.ends_with('\n'), new.text.ends_with('\n'))));
    if notes.is_empty() && before != after && old.text.lines().eq(new.text.lines()) {
        notes.push("Only line endings or bytes that are not text changed".to_owned());
    }
    notes
}

fn added_or_removed(what: &str, (before, after): (bool, bool)) -> Option<String> {
    (before != after).then(|| format!("{what} {}", if after { "added" } else { "removed" }))
}

fn line_endings(text: &str) -> Option<&'static str> {
    match (text.matches("\r\n").count(), text.matches('\n').count()) {
        (_, 0) => None,
        (0, _) => Some("LF"),
        (crlf, all) if crlf == all => Some("CRLF"),
        _ => Some("mixed"),
    }
}
