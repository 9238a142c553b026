import { expect, test } from 'vitest';
import type { DiffRow } from '../backend';
import { pairRows } from './pair';

/** A sign for each row, and `|` between hunks. Each row is numbered by its place. */
function rows(signs: string): DiffRow[] {
  let place = 0;
  return signs.split('|').flatMap((part, hunk) =>
    [...part].map((sign): DiffRow => ({
      kind: sign === '+' ? 'added' : sign === '-' ? 'removed' : 'context',
      hunk,
      old_line: place++,
      new_line: null,
      spans: [],
    })),
  );
}

test.each([
  ['=--+=', '00 13 2_ 44'],
  ['-++', '01 _2'],
  ['-=+', '0_ 11 _2'],
  ['-|+', '0_ _1'],
  ['--+-+', '02 1_ 34'],
])('%s', (signs, expected) => {
  const pairs = pairRows(rows(signs)).map(({ before, after }) => `${before?.old_line ?? '_'}${after?.old_line ?? '_'}`);
  expect(pairs.join(' ')).toBe(expected);
});
