// Turns a JSON Schema into the fields of a form, and what was typed into a value.

import type { JsonValue } from '../backend';
import { t } from '../strings';

type Schema = Record<string, JsonValue | undefined>;

export interface Field {
  name: string;
  title: string;
  description: string;
  required: boolean;
  /** `json` is for whatever has no simpler control. */
  kind: 'text' | 'integer' | 'number' | 'one' | 'several' | 'json';
  /** Each value is JSON text. */
  options: { value: string; label: string }[];
  format: string;
  /** Bounds of a number, or of a text's length. */
  least?: number;
  most?: number;
  initial: string[];
}

const objectOf = (value?: JsonValue): Schema =>
  typeof value === 'object' && value && !Array.isArray(value) ? value : {};
const listOf = (value?: JsonValue) => (Array.isArray(value) ? value : []);
const textOf = (value?: JsonValue) => (typeof value === 'string' ? value : '');
const numberOf = (value?: JsonValue) => (typeof value === 'number' ? value : undefined);
const variantsOf = (schema: Schema) =>
  listOf(schema.oneOf ?? schema.anyOf)
    .map(objectOf)
    .filter(({ type }) => type !== 'null');

/** Looks through "this or null", and through one reference. */
function plain(value: JsonValue | undefined, root: Schema): Schema {
  const own = objectOf(value);
  const variants = variantsOf(own);
  const schema = variants.length === 1 ? { ...variants[0], ...own } : own;
  const path = textOf(schema.$ref).split('/').slice(1);
  return path.length ? { ...path.reduce((at, key) => objectOf(at[key]), root), ...schema } : schema;
}

function optionsOf(schema: Schema): Field['options'] {
  const option = (value: JsonValue | undefined, label: string) => {
    const json = JSON.stringify(value);
    return { value: json, label: label || textOf(value) || json };
  };
  const variants = variantsOf(schema);
  if (variants.length && variants.every((variant) => 'const' in variant))
    return variants.map((variant) => option(variant.const, textOf(variant.title)));
  return listOf(schema.enum).flatMap((value, at) =>
    value === null ? [] : [option(value, textOf(listOf(schema.enumNames)[at]))],
  );
}

function controlOf(schema: Schema, root: Schema): Pick<Field, 'kind' | 'options'> {
  const types = [schema.type].flat().filter((type) => type !== 'null');
  const type = types.length === 1 ? types[0] : undefined;
  const options = optionsOf(type === 'array' ? plain(schema.items, root) : schema);
  if (options.length) return { kind: type === 'array' ? 'several' : 'one', options };
  if (type === 'boolean')
    return { kind: 'one', options: [true, false].map((on) => ({ value: String(on), label: t.form.yesNo(on) })) };
  return { kind: type === 'string' ? 'text' : type === 'integer' || type === 'number' ? type : 'json', options };
}

export function fieldsOf(value: JsonValue): Field[] {
  const root = objectOf(value);
  return Object.entries(objectOf(root.properties)).map(([name, property]) => {
    const schema = plain(property, root);
    const control = controlOf(schema, root);
    const defaults = control.kind === 'several' ? listOf(schema.default) : [schema.default ?? null];
    return {
      ...control,
      name,
      title: textOf(schema.title) || name,
      description: textOf(schema.description),
      required: listOf(root.required).includes(name),
      format: textOf(schema.format),
      least: numberOf(schema.minimum ?? schema.minLength),
      most: numberOf(schema.maximum ?? schema.maxLength),
      initial: defaults.flatMap((each) =>
        each === null ? [] : control.kind === 'text' ? textOf(each) : JSON.stringify(each),
      ),
    };
  });
}

/** `entered` gives the texts under a field's name, as `FormData.getAll` does. Empty optional fields are left out. */
export function valueOf(fields: Field[], entered: (name: string) => string[]): Record<string, JsonValue> {
  const pairs = fields.flatMap(({ name, title, kind, required }): [string, JsonValue][] => {
    const texts = entered(name).filter(Boolean);
    const [text = ''] = texts;
    if (!text && !required) return [];
    if (kind === 'text') return [[name, text]];
    if (kind === 'integer' || kind === 'number') return [[name, Number(text)]];
    try {
      return [[name, JSON.parse(kind === 'several' ? `[${texts.join()}]` : text) as JsonValue]];
    } catch {
      throw new Error(t.form.notJson(title));
    }
  });
  return Object.fromEntries(pairs);
}
