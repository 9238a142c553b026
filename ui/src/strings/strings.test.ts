import { expect, test } from 'vitest';
import { chinese } from './chinese';
import { inChinese } from './phrases';

test.each([
  ['Run this command?', '运行这条命令？'],
  ['1,204 matches in 1 file', '1 个文件中有 1,204 处匹配'],
  ['lines 10-20 of 300', '第 10–20 行，共 300 行'],
  ['exit 101', '退出码 101'],
  ['exit 1, says the server', 'exit 1, says the server'],
  ['constructor', 'constructor'],
])('%s is shown as %s', (phrase, shown) => expect(inChinese(phrase)).toBe(shown));

test('a group of calls is named in Chinese', () => {
  const read = { verb: 'Read', one: 'file', many: 'files' };
  const heading = chinese.card.group([
    [read, 2],
    [chinese.card.otherCalls, 1],
  ]);
  expect(heading).toBe('读取了 2 个文件，进行了 1 次调用');
});
