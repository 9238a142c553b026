import { expect, test } from 'vitest';
import { fileIn } from './mention';

test.each([
  ['src/main.c', { path: 'src/main.c', line: null }],
  ['说明.md', { path: '说明.md', line: null }],
  ['main.c:12:4', { path: 'main.c', line: 12 }],
  ['user.name', null],
  ['cat src/main.c', null],
  ['https://example.com/a.md', null],
  ['1.2.3', null],
])('the file in %s', (code, file) => expect(fileIn(code)).toEqual(file));
