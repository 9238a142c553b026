import { expect, test } from 'vitest';
import { reveal } from './reveal';

test.each([
  ['ls -la\t整理', false, 'ls -la\t整理'],
  ['rm \u202etxt.exe', false, 'rm [U+202E]txt.exe'],
  ['ok\r\x1b[2Krm', true, 'ok[U+000D][U+001B][2Krm'],
  ['a\u200b\u200b\u200bb\u00a0c\u3164', false, 'a[U+200B×3]b[U+00A0]c[U+3164]'],
  ['a\u{e0041}\u{e0041}', false, 'a[U+E0041×2]'],
  ['a\nb', false, 'a[↵]b'],
  ['a\n\nb', true, 'a\n\nb'],
  [`ls${'\n'.repeat(50)}rm`, true, 'ls[↵×50]\nrm'],
])('%j', (input, multiline, expected) => {
  expect(
    reveal(input, multiline)
      .map(({ text, revealed }) => (revealed ? `[${text}]` : text))
      .join(''),
  ).toBe(expected);
});
