//! Sorts source text into the protocol's few classes of token.

use std::ops::Range;
use std::sync::LazyLock;

use belay_protocol::{Span, Token};
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxReference, SyntaxSet};

/// Longer lines stay plain: some grammars take quadratic time on them.
const LONGEST_LINE: usize = 1000;
const MOST_LINES: usize = 5000;

static GRAMMARS: LazyLock<SyntaxSet> = LazyLock::new(two_face::syntax::extra_newlines);

/// The first prefix that fits a scope decides.
static CLASSES: LazyLock<Vec<(Scope, Option<Token>)>> = LazyLock::new(|| {
    let classes = [
        ("comment", Some(Token::Comment)),
        ("string", Some(Token::String)),
        ("markup.raw", Some(Token::String)),
        ("constant", Some(Token::Constant)),
        ("support.constant", Some(Token::Constant)),
        ("variable.language", Some(Token::Constant)),
        ("entity.other.attribute-name", Some(Token::Constant)),
        ("keyword.operator.word", Some(Token::Keyword)),
        ("keyword.operator", None),
        ("meta.interpolation", None),
        ("meta.template.expression", None),
        ("keyword", Some(Token::Keyword)),
        ("storage", Some(Token::Keyword)),
        ("entity.name.tag", Some(Token::Keyword)),
        ("markup.heading", Some(Token::Keyword)),
        ("entity.name.section", Some(Token::Keyword)),
        ("entity.name.function", Some(Token::Function)),
        ("variable.function", Some(Token::Function)),
        ("support.function", Some(Token::Function)),
        ("support.macro", Some(Token::Function)),
        ("entity.name", Some(Token::Type)),
        ("entity.other.inherited-class", Some(Token::Type)),
        ("support.type", Some(Token::Type)),
        ("support.class", Some(Token::Type)),
    ];
    classes.into_iter().filter_map(|(name, token)| Some((Scope::new(name).ok()?, token))).collect()
});

/// The spans of each line of `code`. An unknown language gives plain spans.
pub fn highlight(language_or_file_name: &str, code: &str) -> Vec<Vec<Span>> {
    let mut highlighter = Highlighter::new(language_or_file_name, code.lines().next().unwrap_or_default());
    let lines = code.lines().enumerate().map(|(index, line)| {
        let tokens = if index < MOST_LINES { highlighter.line(line) } else { Vec::new() };
        spans(line, 0..line.len(), &tokens, &[])
    });
    lines.collect()
}

/// Where each run of one class starts.
pub type Tokens = Vec<(usize, Option<Token>)>;

/// Takes the lines of one file in order.
pub struct Highlighter {
    grammar: Option<&'static SyntaxReference>,
    state: Option<(ParseState, ScopeStack)>,
}

impl Highlighter {
    pub fn new(language_or_path: &str, first_line: &str) -> Self {
        let name = language_or_path.rsplit(['/', '\\']).next().unwrap_or_default();
        let token = match name.rsplit('.').next().unwrap_or_default() {
            "shell" | "console" => "sh",
            "jsx" => "tsx",
            "mjs" | "cjs" => "js",
            "csharp" => "cs",
            "golang" => "go",
            other => other,
        };
        let grammar =
            GRAMMARS.find_syntax_by_extension(name).or_else(|| GRAMMARS.find_syntax_by_token(token));
        let first_line = &first_line[..first_line.floor_char_boundary(LONGEST_LINE)];
        Self { grammar: grammar.or_else(|| GRAMMARS.find_syntax_by_first_line(first_line)), state: None }
    }

    /// Reads the next line as if it began the file.
    pub fn restart(&mut self) {
        self.state = None;
    }

    pub fn line(&mut self, line: &str) -> Tokens {
        let Some(grammar) = self.grammar.filter(|_| line.len() <= LONGEST_LINE) else { return Vec::new() };
        let (parser, stack) = self.state.get_or_insert_with(|| (ParseState::new(grammar), ScopeStack::new()));
        let mut tokens = vec![(0, classify(stack))];
        for (at, operation) in parser.parse_line(&format!("{line}\n"), &GRAMMARS).unwrap_or_default() {
            if stack.apply(&operation).is_ok() {
                tokens.push((at, classify(stack)));
            }
        }
        tokens
    }
}

fn classify(stack: &ScopeStack) -> Option<Token> {
    let class_of = |scope: &Scope| CLASSES.iter().find(|(prefix, _)| prefix.is_prefix_of(*scope));
    stack.as_slice().iter().rev().find_map(class_of).and_then(|(_, token)| *token)
}

/// The `shown` part of a line, divided wherever its class or its mark changes.
pub fn spans(line: &str, shown: Range<usize>, tokens: &Tokens, changed: &[Range<usize>]) -> Vec<Span> {
    let borders =
        tokens.iter().map(|(at, _)| *at).chain(changed.iter().flat_map(|range| [range.start, range.end]));
    let mut borders: Vec<usize> =
        borders.filter(|at| shown.contains(at)).chain([shown.start, shown.end]).collect();
    borders.sort_unstable();
    borders.dedup();
    let mut spans: Vec<Span> = Vec::new();
    for pair in borders.windows(2) {
        let text = &line[pair[0]..pair[1]];
        let token =
            tokens[..tokens.partition_point(|(at, _)| *at <= pair[0])].last().and_then(|(_, token)| *token);
        let changed = changed.iter().any(|range| range.contains(&pair[0]));
        match spans.last_mut() {
            Some(last) if (last.token, last.changed) == (token, changed) => last.text.push_str(text),
            _ => spans.push(Span { text: text.to_owned(), token, changed }),
        }
    }
    spans
}
