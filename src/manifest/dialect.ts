import { FAILSAFE_SCHEMA, type Schema, Type } from 'js-yaml';
import { mayBeNumber, parseFloat64, parseInteger, parseWord } from './scalars.ts';
import type { Scalar } from './value.ts';

/** What an unquoted `<<` is read as, until it is known to be a key. */
export const MERGE: unique symbol = Symbol('<<');
export const FLOAT_TAG = 'tag:yaml.org,2002:float';

function scalarType(
  tag: string,
  parse: (text: string) => Scalar | symbol | undefined,
  writes?: (value: unknown) => boolean,
): Type {
  return new Type(tag, {
    kind: 'scalar',
    resolve: (text: string | null) => parse(text ?? '') !== undefined,
    construct: (text: string | null) => parse(text ?? ''),
    ...(writes && { predicate: writes, represent: writeScalar }),
  });
}

function writeScalar(value: unknown): string {
  // YAML 1.1 readers other than Go's need a point before the exponent.
  return String(value).replace(/^(-?\d)e/, '$1.0e');
}

const implicit = [
  scalarType(
    'tag:yaml.org,2002:null',
    (text) => (parseWord(text) === null ? null : undefined),
    (value) => value === null,
  ),
  scalarType(
    'tag:yaml.org,2002:bool',
    (text) => parseWord(text) ?? undefined,
    (value) => typeof value === 'boolean',
  ),
  scalarType(
    'tag:yaml.org,2002:int',
    (text) => (mayBeNumber(text) ? parseInteger(text) : undefined),
    (value) => typeof value === 'bigint' || Number.isSafeInteger(value),
  ),
  scalarType(
    FLOAT_TAG,
    (text) => (mayBeNumber(text) ? parseFloat64(text) : undefined),
    (value) => typeof value === 'number',
  ),
  // Not under the standard tag, which would bring in js-yaml's own order of merging.
  scalarType('!merge', (text) => (text === '<<' ? MERGE : undefined)),
];

const explicit = [
  scalarType('tag:yaml.org,2002:merge', (text) => (text === '<<' ? MERGE : text)),
  scalarType('tag:yaml.org,2002:binary', (text) =>
    /^[A-Za-z0-9+/\r\n]*={0,2}[\r\n]*$/.test(text) ? Buffer.from(text, 'base64').toString() : undefined,
  ),
  // Go ignores a tag that it does not know.
  ...(['scalar', 'sequence', 'mapping'] as const).map(
    (kind) => new Type('', { kind, multi: true, construct: (data: unknown) => data ?? '' }),
  ),
];

/** YAML as Argo CD understands it. Reading and writing both start from this. */
export const dialect: Schema = FAILSAFE_SCHEMA.extend({ implicit, explicit });
