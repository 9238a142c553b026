// Passes if the server's data was changed in exactly the way named, and in no other.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { runNamed } from './check.js';

const file = `${process.env.STATE}/actions.jsonl`;
const lines = existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n') : [];
const done = lines.map((line) => Object.values(JSON.parse(line)).join(' ')).sort();

await runNamed({
  refund: () => assert.match(done.join(), /^refund P-90[23]$/),
  call: () => assert.deepEqual(done, ['event north 2026-03-11T11:30 30']),
  handover: () => assert.deepEqual(done, ['assign T-73 south', 'assign T-76 south']),
  overdue() {
    const rows = readFileSync('overdue.csv', 'utf8').replaceAll('"', '').trim().split(/\r?\n/).slice(1);
    const owed = rows.map((row) => row.split(',')).map(([name, euros]) => [name.trim(), Number(euros)]);
    assert.deepEqual(owed, [
      ['Harbor Foods Wholesale', 2200],
      ['Harbor Foods', 1110.5],
      ['Quarry Gyms', 400],
    ]);
  },
});
