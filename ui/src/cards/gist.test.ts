import { expect, test } from 'vitest';
import type { LogLine } from '../backend';
import { gistOf } from './gist';

const line = (number: number, notable = false): LogLine => ({ type: 'line', number, text: '', notable });
const gap = (count: number): LogLine => ({ type: 'gap', count, similar: false });

test('what is left out is counted', () => {
  const lines = [line(1), line(2, true), gap(7), line(10), line(11), line(12)];
  expect(gistOf(lines)).toEqual([gap(1), line(2, true), gap(8), line(11), line(12)]);
});

test('a log in which nothing stands out stays whole', () => {
  expect(gistOf([line(1), line(2), line(3)])).toHaveLength(3);
});
