import { expect, test } from 'vitest';
import { chinese } from './chinese';
import { chinesePhrases } from './chinesePhrases';
import { HOLE } from './phrases';

test.each([
  ['Run this command?', '运行这条命令？'],
  ['1,204 matches in 1 file', '1 个文件中有 1,204 处匹配'],
  ['lines 10-20 of 300', '第 10–20 行，共 300 行'],
  ['exit 101', '退出码 101'],
  ['It changes ../a, outside the project. It changes done.', '它会修改项目之外的 ../a。它会修改 done。'],
  ['It changes $1 %1.', '它会修改 $1 %1。'],
  ['Reading .env is denied by the rule Read(.env) in a.json.', '读取 .env：被规则 Read(.env)（a.json）禁止。'],
  ['Zed failed to answer: Busy. Sorry. Try again later.', 'Zed 未能应答: Busy。Sorry. 请稍后再试。'],
  ['exit 1, says the server', 'exit 1, says the server'],
  ['constructor', 'constructor'],
  ['', ''],
])('%s is shown as %s', (phrase, shown) => expect(chinese.phrase(phrase)).toBe(shown));

test('the core still says every phrase that is translated', () => {
  const files = import.meta.glob<string>(['../../../src-tauri/**/*.{rs,txt}', '!**/tests/**', '!**/tests.rs'], {
    query: '?raw',
    import: 'default',
    eager: true,
  });
  const source = Object.values(files)
    .join('\n')
    .replace(/^\s*\/\/.*|\\\r?\n\s*|\\(?=")/gm, '');
  // The core may put a sentence together from parts, which meet at holes and at the final stop.
  const isSaid = (english: string) =>
    HOLE.test(english)
      ? english.split(HOLE).every((words) => source.includes(words.replace(/\.$/, '').trim()))
      : source.includes(english.endsWith('.') ? english : `"${english}"`);
  expect(Object.keys(chinesePhrases).filter((english) => !isSaid(english))).toEqual([]);
});

test('a group of calls is named in Chinese', () => {
  const read = { verb: 'Read', one: 'file', many: 'files' };
  const heading = chinese.card.group([
    [read, 2],
    [chinese.card.otherCalls, 1],
  ]);
  expect(heading).toBe('读取了 2 个文件，进行了 1 次调用');
});
