import { FAILSAFE_SCHEMA, type Schema, Type } from 'js-yaml';
import { mayBeNumber, parseFloat64, parseInteger, parseWord } from './scalars.ts';
import type { Scalar } from './value.ts';

/** What an unquoted `<<` is read as, until it is known to be a key. */
export const MERGE: unique symbol = Symbol('<<');
export const FLOAT_TAG = 'tag:yaml.org,2002:float';

type Parse = (text: string) => Scalar | typeof MERGE | undefined;

/** What an unquoted scalar means, unless that is a float or its own text. */
function parsePlain(text: string): ReturnType<Parse> {
  if (mayBeNumber(text)) return parseInteger(text);
  return text === '<<' ? MERGE : parseWord(text);
}

// js-yaml asks each implicit type about every unquoted scalar, so there are as few as can be.
const implicit = [
  new Type('!plain', {
    kind: 'scalar',
    resolve: (text: string) => parsePlain(text) !== undefined,
    construct: parsePlain,
    predicate: (value: unknown) => value === null || ['boolean', 'bigint'].includes(typeof value),
    represent: (value: unknown) => String(value),
  }),
  new Type(FLOAT_TAG, {
    kind: 'scalar',
    resolve: (text: string | null) => text !== null && mayBeNumber(text) && parseFloat64(text) !== undefined,
    construct: parseFloat64,
    predicate: (value: unknown) => typeof value === 'number',
    // YAML 1.1 readers other than Go's need a point before the exponent.
    represent: (value: unknown) => String(value).replace(/^(-?\d)e/, '$1.0e'),
  }),
];

const tagged: Record<string, Parse> = {
  null: (text) => (parseWord(text) === null ? null : undefined),
  bool: (text) => parseWord(text) ?? undefined,
  int: parseInteger,
  merge: (text) => (text === '<<' ? MERGE : text),
  binary: (text) =>
    /^[A-Za-z0-9+/\r\n]*(?:={1,2}[\r\n]*)?$/.test(text) ? Buffer.from(text, 'base64').toString() : undefined,
};

const explicit = [
  ...Object.entries(tagged).map(
    ([name, parse]) =>
      new Type(`tag:yaml.org,2002:${name}`, {
        kind: 'scalar',
        resolve: (text: string | null) => parse(text ?? '') !== undefined,
        construct: (text: string | null) => parse(text ?? ''),
      }),
  ),
  // Go ignores a tag that it does not know.
  ...(['scalar', 'sequence', 'mapping'] as const).map(
    (kind) => new Type('', { kind, multi: true, construct: (data: unknown) => data ?? '' }),
  ),
];

/** YAML as Argo CD understands it. Reading and writing both start from this. */
export const dialect: Schema = FAILSAFE_SCHEMA.extend({ implicit, explicit });
