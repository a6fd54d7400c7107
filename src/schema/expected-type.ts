import { isFields, type Value } from '../manifest/value.ts';
import type { SchemaType } from './model.ts';
import { canonicalQuantity } from './quantity.ts';
import type { Node } from './walk.ts';

export interface Expectation {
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

/** What the field must hold, where the server would refuse the value that it has. */
export function unmetExpectation({ schema, value }: Node): Expectation | undefined {
  if (!schema || schema.type === 'any' || schema.loose || value === null) return undefined;
  return EXPECTED[schema.type].accepts(value) ? undefined : EXPECTED[schema.type];
}

/** As Go decodes it: padded, and with line breaks ignored. */
function isBase64(value: Value): boolean {
  const text = isString(value) ? value.replace(/[\r\n]/g, '') : '?';
  return text.length % 4 === 0 && /^[A-Za-z0-9+/]*={0,2}$/.test(text);
}

/** Checks the syntax only: an amount too large for `canonicalQuantity` is still valid, so digits become 0. */
function isQuantity(value: Value): boolean {
  return isNumber(value) || (isString(value) && canonicalQuantity(value.replace(/\d+/g, '0')) !== undefined);
}
