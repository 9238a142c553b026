//! Recognises output that is read from the top. Both ends must agree, so that a log which only
//! begins with a diff or some JSON still gets a digest.

const SAMPLE_LINES: usize = 400;

pub fn reads_in_order(start: &str, last_lines: &[&str]) -> bool {
    let is_filled = |line: &&str| !line.trim().is_empty();
    let first: Vec<&str> = start.lines().filter(is_filled).take(SAMPLE_LINES).collect();
    let last: Vec<&str> = last_lines.iter().copied().filter(is_filled).collect();
    let share = |lines: &[&str], test: fn(&str) -> bool| {
        lines.iter().filter(|line| test(line)).count() as f32 / lines.len().max(1) as f32
    };
    let has_hunk = first.iter().any(|line| line.starts_with("@@ -"));
    let is_diff =
        has_hunk && share(&first, is_diff_line) > 0.8 && last.last().is_some_and(|line| is_diff_line(line));
    let is_search = share(&first, is_match) > 0.9 && share(&last, is_match) > 0.9;
    let is_source = share(&first, is_code) > 0.5
        && share(&first, is_declaration) > 0.02
        && share(&first, |line| line.starts_with([' ', '\t'])) > 0.2
        && share(&first, is_diagnostic) < 0.01
        && share(&last, is_code) > 0.3;
    is_diff || is_search || is_source || is_json_document(&first, &last)
}

fn starts_with_any(line: &str, starts: &str) -> bool {
    starts.split('|').any(|start| line.starts_with(start))
}

fn is_diff_line(line: &str) -> bool {
    starts_with_any(
        line,
        " |+|-|@@ |\\ |diff |index |commit |Author: |Date: |new file |deleted file |Binary files ",
    )
}

/// `path:text` or `path:12:text` or `12:text`, and grep's context lines.
fn is_match(line: &str) -> bool {
    let place = line.split([':', ' ', '\t']).next().unwrap_or_default();
    let rest = &line[place.len()..];
    let is_path =
        place.contains(['/', '.']) && place.starts_with(|c: char| c.is_alphabetic() || "./_".contains(c));
    let is_number = !place.is_empty() && place.bytes().all(|byte| byte.is_ascii_digit());
    // Not a clock time, a test's `file::name` or a report's `file: OK`.
    let is_hit = rest.strip_prefix(':').is_some_and(|text| {
        let is_remark = text.starts_with(' ') && !text.starts_with("  ");
        (is_path && !text.starts_with(':') && !is_remark)
            || (is_number && !text.starts_with(|c: char| c.is_ascii_digit()))
    });
    let is_context =
        is_path && place.split('-').skip(1).any(|part| part.parse::<u32>().is_ok()) && place.ends_with('-');
    line == "--" || ((is_hit || is_context) && !is_diagnostic(line))
}

/// A compiler's or linter's `path:12:5: …`, which resembles a search result or quotes source.
fn is_diagnostic(line: &str) -> bool {
    let place = line.split(' ').next().unwrap_or_default();
    let numbers = place.split(':').skip(1).filter(|part| part.parse::<u32>().is_ok()).count();
    (numbers >= 2 && place.ends_with(':'))
        || [": warning", ": error", ": note:"].iter().any(|mark| line.contains(mark))
        || starts_with_any(line, "warning|error|Traceback")
}

fn is_code(line: &str) -> bool {
    let text = line.trim();
    text.ends_with([';', '{', '}', '(', ')', '[', ']', ',', ':'])
        || starts_with_any(text, "//|/*|* |#|@|\"\"\"|return |end")
        || text.contains(" = ")
        || is_declaration(line)
}

fn is_declaration(line: &str) -> bool {
    starts_with_any(
        line.trim_start(),
        "fn |pub |use |impl |def |class |import |from |func |function |const |let |var |export |public |private |\
         static |struct |typedef |#include|#define|return |if |if(|for (",
    )
}

/// One value over all the lines, which rules out one record a line.
fn is_json_document(first: &[&str], last: &[&str]) -> bool {
    let (Some(opening), Some(closing)) = (first.first(), last.last()) else { return false };
    let is_spread =
        matches!(opening.trim_end(), "{" | "[" | "[{") && matches!(closing.trim_end(), "}" | "]" | "}]");
    let is_only_one = first.iter().skip(1).all(|line| !matches!(line.trim_end(), "{" | "["));
    let is_one_line = first.len() == 1 && last.len() == 1 && starts_with_any(opening, "{\"|[{|[\"|[[");
    (is_spread && is_only_one) || is_one_line
}
