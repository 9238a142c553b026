//! Words that suggest trouble. How much one counts also depends on how common it is in the output.

use std::sync::LazyLock;

use regex::Regex;

use super::table::{Table, mix};
use super::tokens::{Kind, Token, word_hash};

pub const STRONG: f32 = 10.0;

const WORDS: [(f32, &str); 3] = [
    (
        STRONG,
        "error err errors fatal fail fails failed failure failures failing panic panicked exception traceback \
         abort aborted aborting crash crashed segfault segmentation sigsegv sigabrt sigkill sigbus killed oom \
         oomkilled critical crit severe emerg assertion deadlock corrupt corrupted corruption unhandled uncaught \
         enoent eacces eperm enospc econnrefused econnreset eaddrinuse etimedout fehler erreur",
    ),
    (
        6.0,
        "cannot unable couldn denied refused rejected forbidden unauthorized timeout timed missing undefined \
         unresolved unexpected unexpectedly invalid illegal mismatch mismatched conflict violation violates \
         violated overflow exceeded exceeds exhausted broken unreachable unavailable unsupported unrecognized \
         malformed truncated incompatible insufficient terminated died dumped leak leaked lost nan expected \
         assert wrong bad differ differs diverged stuck hung stalled halted expired unhealthy",
    ),
    (
        2.5,
        "warning warn not no never nothing none could unknown stopped stopping exit exited giving gave refusing \
         but got instead actual only still dropped reset closed rolled rollback reverted duplicate stale empty \
         cancelled canceled without too",
    ),
];
/// For scripts that do not put spaces between words, and for marks.
const PIECES: [&str; 13] =
    ["错误", "失败", "异常", "錯誤", "失敗", "エラー", "오류", "실패", "шибка", "✗", "✖", "✕", "❌"];
const TYPE_ENDINGS: [&str; 2] = ["Error", "Exception"];

static WEIGHTS: LazyLock<Table<f32>> = LazyLock::new(|| {
    let mut table = Table::new(8192);
    for (weight, words) in WORDS {
        words.split(' ').for_each(|word| table.see(word_hash(word.as_bytes())).value = weight);
    }
    table
});

/// A quick look through text that is too long to study.
pub fn first_mention(text: &str) -> Option<usize> {
    static MENTION: LazyLock<Option<Regex>> =
        LazyLock::new(|| Regex::new("[Ee]rror:|ERROR|Exception|FAIL|[Ff]atal|FATAL|panic|failed").ok());
    MENTION.as_ref()?.find(text).map(|found| found.start())
}

pub struct Telltale {
    pub weight: f32,
    /// Tells `ERROR` from `error:` from `error`, as one may be routine in an output and another not.
    pub key: u64,
    pub start: usize,
}

pub fn telltales<'a>(line: &'a str, tokens: &'a [Token]) -> impl Iterator<Item = Telltale> + 'a {
    let is_ascii = line.is_ascii();
    tokens.iter().enumerate().filter(|(_, token)| token.kind != Kind::Number).filter_map(
        move |(index, token)| {
            let text = &line[token.start..token.end];
            let piece = || {
                let ending = TYPE_ENDINGS.into_iter().find(|ending| text.ends_with(ending));
                let piece =
                    ending.or_else(|| PIECES.into_iter().find(|piece| !is_ascii && text.contains(piece)));
                piece.or_else(|| has_failed_dot(text).then_some(".F"))
            };
            let (weight, hash) = match WEIGHTS.get(token.hash) {
                Some(entry) => (entry.value, token.hash),
                None => (STRONG, word_hash(piece()?.as_bytes())),
            };
            let bytes = text.as_bytes();
            let style = [
                u8::from(bytes[0].is_ascii_uppercase()),
                u8::from(bytes[bytes.len() - 1].is_ascii_uppercase()),
                line.as_bytes().get(token.end).copied().unwrap_or(b' '),
                token.after,
            ];
            let key = mix(hash, u32::from_le_bytes(style).into());
            (!is_denied(line, tokens, index)).then_some(Telltale { weight, key, start: token.start })
        },
    )
}

/// Many test runners print a character for each test: a dot if it passed, `F` or `E` if not.
fn has_failed_dot(text: &str) -> bool {
    text.bytes().all(|byte| b".FEsSxX".contains(&byte)) && text.contains("..") && text.contains(['F', 'E'])
}

/// As in `0 failed`, `no errors` and `"error": null`.
fn is_denied(line: &str, tokens: &[Token], index: usize) -> bool {
    let is = |token: &Token, words: &[&str]| {
        words.iter().any(|word| line[token.start..token.end].eq_ignore_ascii_case(word))
    };
    let before = index.checked_sub(1).map(|before| &tokens[before]).filter(|_| tokens[index].after == 0);
    let value = tokens.get(index + 1).filter(|next| b"=:".contains(&next.after));
    let ends_there =
        |value: &Token| tokens.get(index + 2).is_none_or(|next| next.after != 0) || is(value, &["0"]);
    before.is_some_and(|before| is(before, &["0", "no", "without"]) && before.after != b'=')
        || value.is_some_and(|value| is(value, &["0", "null", "nil", "none", "false"]) && ends_there(value))
}
