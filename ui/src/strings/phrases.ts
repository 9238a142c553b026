// The core speaks English, to the model and the command line too. This puts its sentences into another language.

/**
 * Keys are the core's own words, a sentence or less, with `{}` for any text and `{#}` for a number.
 * In a value, `$1` is the first of those as it came, and `%1` is the same, translated in turn.
 */
export type Phrases = Record<string, string>;

export const HOLE = /\{#?\}/;

function patternOf(english: string): RegExp {
  const escaped = english.replace(/[\\^$.*+?()[\]|]/g, '\\$&');
  return new RegExp(`^${escaped.replaceAll('{#}', '(-?[\\d,]+)').replaceAll('{}', '(.*?)')}$`);
}

/** Nothing that the core says is longer, and the search for a pattern's holes grows quickly with length. */
const LONGEST_SENTENCE = 1000;

/** A sentence that is not among the phrases is left as it came. */
export function translator(phrases: Phrases): (text: string) => string {
  const fixedLength = (english: string) => english.split(HOLE).join('').length;
  const patterns = Object.entries(phrases)
    .sort(([a], [b]) => fixedLength(b) - fixedLength(a))
    .map(([english, foreign]) => ({ pattern: patternOf(english), foreign }));

  function translate(sentence: string): string {
    if (sentence.length > LONGEST_SENTENCE) return sentence;
    for (const { pattern, foreign } of patterns) {
      const holes = pattern.exec(sentence);
      if (!holes) continue;
      return foreign.replace(/([$%])(\d)/g, (_, sign: string, at: string) => {
        const hole = holes[Number(at)] ?? '';
        return sign === '%' ? translate(hole) : hole;
      });
    }
    return sentence;
  }

  // A full-width stop brings its own space.
  const joined = (text: string, sentence: string) => text + (text.endsWith('。') ? '' : ' ') + sentence;
  return (text) => {
    const parts = text.split('. ');
    return parts.map((part, at) => translate(at < parts.length - 1 ? `${part}.` : part)).reduce(joined);
  };
}
