import { expect, test } from 'vitest';
import type { JsonValue } from '../backend';
import { fieldsOf, valueOf } from './schema';

const $defs = { Mode: { type: 'string', enum: ['a', 'b'] } };
const fields = (field: JsonValue, required: string[] = []) => fieldsOf({ properties: { field }, required, $defs });

test.each<[JsonValue, string, string[], JsonValue | undefined]>([
  [{ type: 'string' }, 'text', ['007'], '007'],
  [{ type: 'string' }, 'text', [''], undefined],
  [{ type: ['integer', 'null'] }, 'integer', ['007'], 7],
  [{ type: 'boolean' }, 'one', ['false'], false],
  [{ anyOf: [{ $ref: '#/$defs/Mode' }, { type: 'null' }] }, 'one', ['"b"'], 'b'],
  [{ oneOf: [{ const: 1, title: 'One' }, { const: 2 }] }, 'one', ['2'], 2],
  [{ type: 'array', items: { $ref: '#/$defs/Mode' } }, 'several', ['"a"', '"b"'], ['a', 'b']],
  [{ type: 'array', items: { type: 'string' } }, 'json', ['["x"]'], ['x']],
  [{ $ref: '#/nowhere' }, 'json', ['{}'], {}],
  [true, 'json', ['null'], null],
])('%j is a %s field', (schema, kind, entered, value) => {
  expect(fields(schema)[0]?.kind).toBe(kind);
  expect(valueOf(fields(schema), () => entered).field).toEqual(value);
});

test.each<[Record<string, JsonValue>, JsonValue]>([
  [{ type: 'string' }, 'x'],
  [{ type: 'number' }, 0],
  [{ type: 'boolean' }, false],
  [{ type: 'array', items: { enum: ['a', 'b'] } }, ['b']],
])('an untouched %j gives its default', (schema, value) => {
  const form = fields({ ...schema, default: value });
  expect(valueOf(form, () => form[0]?.initial ?? [])).toEqual({ field: value });
});

test('a required text may be empty, and bad JSON names its field', () => {
  expect(valueOf(fields({ type: 'string' }, ['field']), () => [''])).toEqual({ field: '' });
  expect(() => valueOf(fields({ type: 'object', title: 'Edits' }), () => ['{'])).toThrow('Edits');
});
