import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { load, runNamed } from './check.js';

function jot(args, env = {}) {
  const printed = execFileSync('node', ['bin/jot.js', ...args], { encoding: 'utf8', env: { ...process.env, ...env } });
  return printed.trimEnd().split('\n');
}

await runNamed({
  async csv() {
    const { toCsv } = await load('src/csv.js');
    const row = (title) => toCsv([{ title, tags: ['x'] }]).replace(/^.*\n/, '');
    assert.equal(row('12" and 14", both'), '"12"" and 14"", both",x\n');
    assert.equal(row('"Quoted"'), '"""Quoted""",x\n');
    assert.equal(row('two\nlines'), '"two\nlines",x\n');
  },
  async 'last-page'() {
    const { list } = await load('src/list.js');
    const notes = (length) => Array.from({ length }, (_, index) => ({ title: `n${index + 1}`, tags: [] }));
    assert.equal(list(notes(7), { page: '3' }, 3), 'n7\nPage 3 of 3');
    assert.equal(list(notes(6), { page: '9' }, 3), 'n4\nn5\nn6\nPage 2 of 2');
    assert.equal(list([], { page: '1' }, 3), 'Page 1 of 1');
  },
  async precedence() {
    const { loadSettings } = await load('src/settings.js');
    assert.equal(loadSettings({}, {}).perPage, 3);
    assert.equal(loadSettings({}, { JOT_PER_PAGE: '5' }).perPage, 5);
    assert.equal(loadSettings({ 'per-page': '2' }, { JOT_PER_PAGE: '5' }).perPage, 2);
  },
  'windows-import'() {
    writeFileSync('lines.txt', 'One | a, b\r\nTwo\r\n\r\nThree | c\r\n');
    jot(['import', 'lines.txt', '--file', 'imported.json']);
    assert.deepEqual(JSON.parse(readFileSync('imported.json', 'utf8')), [
      { title: 'One', tags: ['a', 'b'] },
      { title: 'Two', tags: [] },
      { title: 'Three', tags: ['c'] },
    ]);
  },
  'page-size'() {
    for (const [saved, titles] of [
      [{ pageSize: 2 }, 2],
      [{ perPage: 1 }, 1],
      [{ perPage: 1, pageSize: 4 }, 4],
    ]) {
      writeFileSync('jot.json', JSON.stringify(saved));
      assert.equal(jot(['list']).length - 1, titles, `With ${JSON.stringify(saved)}, a page has the wrong length.`);
    }
    assert.equal(jot(['list', '--per-page', '5']).length - 1, 5);
  },
  tag() {
    assert.deepEqual(jot(['list', '--tag', 'work']), ['Renew the domain', 'Plan the release', 'Page 1 of 1']);
    assert.deepEqual(jot(['list', '--tag', 'work', '--archived']), ['Old expense report', 'Page 1 of 1']);
    assert.equal(jot(['list'])[1], 'Buy 12" pots, soil and seeds');
  },
});
