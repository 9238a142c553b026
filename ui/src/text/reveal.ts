// Characters that draw nothing, or that move other text, could hide what the person approves.

export interface Piece {
  text: string;
  /** `text` names a character in place of being it. */
  revealed: boolean;
}

const UNSEEN = /((?![\t \u3000])[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])\1*/gu;

/** Line breaks stay as they are only where the text may run over several lines. */
export function reveal(text: string, multiline: boolean): Piece[] {
  const pieces: Piece[] = [];
  let from = 0;
  for (const { 0: run, 1: character = '', index } of text.matchAll(UNSEEN)) {
    const times = run.length / character.length;
    // A long run of blank lines would push the rest of a command out of sight.
    const breaks = character === '\n' && multiline;
    if (breaks && times <= 3) continue;
    const code = (character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0');
    const name = character === '\n' ? '↵' : `U+${code}`;
    if (index > from) pieces.push({ text: text.slice(from, index), revealed: false });
    pieces.push({ text: times > 1 ? `${name}×${times}` : name, revealed: true });
    from = index + run.length - (breaks ? 1 : 0);
  }
  if (from < text.length) pieces.push({ text: text.slice(from), revealed: false });
  return pieces;
}
