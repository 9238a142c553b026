import { Lexer, type MarkedToken } from 'marked';

/** Makes a lexer for one growing text. Finished blocks keep their identity, so they are not drawn again. */
export function streamingLexer(): (text: string) => MarkedToken[] {
  let previous = '';
  let blocks: MarkedToken[] = [];
  const lex = (text: string) => Lexer.lex(text, { gfm: true, breaks: true }) as MarkedToken[];

  return (text) => {
    if (text === previous) return blocks;
    // New text can reach back over a blank line, as the next item of a list does.
    const finished = blocks.slice(0, -3);
    const start = finished.map((block) => block.raw).join('');
    blocks =
      text.startsWith(previous) && text.startsWith(start) ? [...finished, ...lex(text.slice(start.length))] : lex(text);
    // A link's definition reaches into every block.
    if (finished.length && blocks.some((block) => block.type === 'def')) blocks = lex(text);
    previous = text;
    return blocks;
  };
}

export const opensOutside = (url: string) => /^(https?:\/\/|mailto:)/i.test(url);

/** Only a single entity at a time reaches the parser, so no markup can. */
export function decodeEntities(text: string): string {
  return text.replace(
    /&#?\w{1,32};/g,
    (entity) => new DOMParser().parseFromString(`<body>${entity}`, 'text/html').body.textContent,
  );
}
