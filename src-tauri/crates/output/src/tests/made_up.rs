//! Generates long logs from short recipes.
//!
//! A recipe is `== name`, then lines that start with a weight (routine output), `!` (the failure, put
//! near the middle) or `?` (what a digest must hold). `{1..9}` is a number, `{a|b}` a choice, `{i}` the
//! line's number, and the other fields are in [`Random::field`].

use regex::{Captures, Regex};

const WORDS: &str = "user cart order token cache parse retry empty nested merge index query stream header \
    upload session locale price route schema returns keeps sorts loads saves when with after before the a list \
    value field default option plugin module target feature found using enabled skipped legacy local remote \
    first last large small account image theme button layout worker queue filter report search window";

pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % end
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn several(&mut self, choices: &[&str], least: usize, most: usize, between: &str) -> String {
        let count = least + self.below(most - least + 1);
        (0..count).map(|_| self.pick(choices)).collect::<Vec<_>>().join(between)
    }

    fn letters(&mut self, alphabet: &[u8], count: usize) -> String {
        (0..count).map(|_| char::from(self.pick(alphabet))).collect()
    }

    fn field(&mut self, field: &str, line: usize, words: &[&str]) -> String {
        match field {
            "i" => line.to_string(),
            "time" => {
                let second = line / 9;
                format!(
                    "2026-03-01T{:02}:{:02}:{:02}.{:03}Z",
                    second / 3600,
                    second / 60 % 60,
                    second % 60,
                    self.below(1000)
                )
            }
            "word" => self.several(words, 1, 1, ""),
            "name" => self.several(words, 2, 3, "_"),
            "path" => self.several(words, 2, 4, "/") + self.pick(&[".rs", ".ts", ".py", ".c"]),
            "sentence" => self.several(words, 3, 9, " "),
            "hash" => self.letters(b"0123456789abcdef", 12),
            "gibberish" => self.letters(b"abcdefghijklmnopqrstuvwxyz", 5 + line % 5),
            _ => match field.split_once("..").and_then(|(from, to)| from.parse().ok().zip(to.parse().ok())) {
                Some::<(usize, usize)>((from, to)) => (from + self.below(to - from + 1)).to_string(),
                None => self.pick(&field.split('|').collect::<Vec<_>>()).to_owned(),
            },
        }
    }
}

pub struct Log {
    pub name: String,
    pub text: String,
    pub wanted: String,
}

pub fn logs(recipes: &str, lines: usize) -> impl Iterator<Item = Log> {
    let field = Regex::new(r#"\{([^{}"]+)\}"#).unwrap();
    let words: Vec<&str> = WORDS.split(' ').collect();
    recipes.split("\n== ").skip(1).zip(1..).map(move |(recipe, seed)| {
        let (name, rules) = recipe.split_once('\n').unwrap();
        let rules: Vec<(&str, &str)> = rules.lines().filter_map(|rule| rule.split_once(' ')).collect();
        let rule = |sign| rules.iter().find(|(first, _)| *first == sign).unwrap().1;
        let routine: Vec<&str> =
            rules.iter().flat_map(|(weight, text)| vec![*text; weight.parse().unwrap_or(0)]).collect();
        let mut random = Random(seed);
        let failing = lines / 3 + random.below(lines / 3);
        let mut text = String::new();
        for line in 0..lines {
            let pattern = if line == failing { rule("!") } else { random.pick(&routine) };
            let filled = field.replace_all(pattern, |found: &Captures| random.field(&found[1], line, &words));
            text += &(filled.replace("\\n", "\n") + "\n");
        }
        Log { name: name.to_owned(), text, wanted: rule("?").to_owned() }
    })
}
