import type { DiffRow } from '../backend';

/** A row of a side-by-side diff. A side is null where only the other has a line. */
export interface Pair {
  before: DiffRow | null;
  after: DiffRow | null;
  startsHunk: boolean;
}

/** Sets each run of added lines beside the removed lines just before it. */
export function pairRows(rows: DiffRow[]): Pair[] {
  const pairs: Pair[] = [];
  let unmatched = 0;
  rows.forEach((row, index) => {
    const previous = rows[index - 1];
    const startsHunk = previous !== undefined && previous.hunk !== row.hunk;
    if (startsHunk || row.kind === 'context' || (row.kind === 'removed' && previous?.kind !== 'removed')) unmatched = 0;
    const partner = row.kind === 'added' ? pairs[pairs.length - unmatched] : undefined;
    if (partner) {
      partner.after = row;
      unmatched--;
      return;
    }
    pairs.push({ before: row.kind === 'added' ? null : row, after: row.kind === 'removed' ? null : row, startsHunk });
    if (row.kind === 'removed') unmatched++;
  });
  return pairs;
}
