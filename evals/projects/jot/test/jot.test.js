import assert from 'node:assert/strict';
import { test } from 'node:test';
import { toCsv } from '../src/csv.js';
import { parseLines } from '../src/importer.js';

test('a comma is quoted', () => {
  assert.equal(toCsv([{ title: 'a, b', tags: ['x'] }]), 'title,tags\n"a, b",x\n');
});

test('tags are optional', () => {
  assert.deepEqual(parseLines('One\nTwo | a, b\n'), [
    { title: 'One', tags: [] },
    { title: 'Two', tags: ['a', 'b'] },
  ]);
});
