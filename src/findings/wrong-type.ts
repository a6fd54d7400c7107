import { isFields, type Value } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';
import type { Schema, SchemaType } from '../schema/model.ts';
import { canonicalQuantity } from '../schema/quantity.ts';
import { type Node, pathOf } from '../schema/walk.ts';
import type { Diagnosis, Remedy } from './diagnosis.ts';
import type { Subject } from './subject.ts';
import { fieldSnippet } from './support/remedies.ts';

interface Expectation {
  readonly noun: string;
  readonly example: Value;
  accepts(value: Value): boolean;
}

const isString = (value: Value): value is string => typeof value === 'string';
const isInteger = (value: Value): boolean => typeof value === 'bigint' || Number.isInteger(value);
const isNumber = (value: Value): boolean => typeof value === 'bigint' || typeof value === 'number';

const EXPECTED: Record<Exclude<SchemaType, 'any'>, Expectation> = {
  string: { noun: 'a string', example: 'text', accepts: isString },
  integer: { noun: 'an integer', example: 1, accepts: isInteger },
  number: { noun: 'a number', example: 1, accepts: isNumber },
  boolean: { noun: 'a boolean', example: true, accepts: (value) => typeof value === 'boolean' },
  bytes: { noun: 'base64 text', example: 'dGV4dA==', accepts: isBase64 },
  quantity: { noun: 'a quantity such as 500m or 512Mi', example: '512Mi', accepts: isQuantity },
  'int-or-string': {
    noun: 'an integer or a string',
    example: 1,
    accepts: (value) => isString(value) || isInteger(value),
  },
  time: { noun: 'a timestamp', example: '2025-01-01T00:00:00Z', accepts: isString },
  list: { noun: 'a list', example: [], accepts: Array.isArray },
  map: { noun: 'a map', example: {}, accepts: isFields },
  struct: { noun: 'a map', example: {}, accepts: isFields },
};

export const wrongType: Diagnosis = {
  name: 'wrong-type',
  ofField(node, subject) {
    const { schema, value } = node;
    if (!schema || schema.type === 'any' || schema.loose || value === null) return undefined;
    const expected = EXPECTED[schema.type];
    if (expected.accepts(value)) return undefined;
    const isText = isString(value) && isString(expected.example);
    return {
      severity: 'error',
      message: isText ? `This is not ${expected.noun}.` : `Expected ${expected.noun}, but this is ${nounOf(value)}.`,
      consequence: 'The server refuses the object, and the sync fails.',
      remedy: remedyFor(node, schema, expected, subject),
    };
  },
};

/** As Go decodes it: padded, and with line breaks ignored. */
function isBase64(value: Value): boolean {
  const text = isString(value) ? value.replace(/[\r\n]/g, '') : '?';
  return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
}

/** With its digits zeroed, since an amount that is too large to have a canonical form is still valid. */
function isQuantity(value: Value): boolean {
  return isNumber(value) || (isString(value) && canonicalQuantity(value.replace(/\d+/g, '0')) !== undefined);
}

function nounOf(value: Value): string {
  if (typeof value === 'object') return Array.isArray(value) ? 'a list' : 'a map';
  return typeof value === 'bigint' ? 'a number' : `a ${typeof value}`;
}

function remedyFor(node: Node, schema: Schema, expected: Expectation, subject: Subject): Remedy {
  const { key, value } = node;
  const path = pathOf(node);
  const write = (text: string, fixed: Value): Remedy => ({ text, snippet: fieldSnippet(subject, path, fixed) });

  if (schema.type === 'string' && typeof value !== 'object') {
    const spelling = subject.application.locate?.(subject.origin, path)?.spelling;
    // YAML has read yes as true, and 1.10 as 1.1.
    return write(spelling ? 'Quote it.' : 'Quote it, as it is spelled in the source.', spelling ?? String(value));
  }
  if (schema.type === 'bytes' && subject.groupKind === 'Secret') {
    return {
      text: 'Encode it, or move it to stringData, which takes plain text.',
      snippet: fieldSnippet(subject, ['stringData'], { [key]: 'text' }),
    };
  }
  const unquoted = isString(value) ? unquote(value) : undefined;
  if (unquoted !== undefined && expected.accepts(unquoted)) return write('Remove the quotes.', unquoted);
  const isItem = !isFields(value) || Object.keys(value).every((field) => schema.items?.fields().has(field));
  if (schema.type === 'list' && isItem) return write('Make it an item of a list.', [value]);
  return {
    text: `Write ${expected.noun}. For example:`,
    snippet: toYaml(typeof key === 'string' ? { [key]: expected.example } : [expected.example]),
  };
}

function unquote(text: string): Value | undefined {
  if (/^(?:true|false)$/i.test(text)) return text.toLowerCase() === 'true';
  // A file's mode, such as 0644.
  if (/^0[0-7]{3,4}$/.test(text)) return Number.parseInt(text, 8);
  return /^-?(?:0|[1-9]\d{0,14})(?:\.\d+)?$/.test(text) ? Number(text) : undefined;
}
