import type { Location } from '../support/errors.ts';

/** A JSON value. An integer that a `number` cannot hold exactly is a `bigint`. */
export type Value = Scalar | Value[] | Fields;
export type Scalar = null | boolean | number | bigint | string;

export interface Fields {
  [key: string]: Value;
}

export type KubeObject = Fields & { apiVersion: string; kind: string };

/** An object, and where its document starts. */
export interface Manifest {
  readonly object: KubeObject;
  readonly origin: Location;
}

export function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Reads a key that the input chose, so `constructor` is not found on the prototype. */
export function getField(fields: Fields, key: string): Value | undefined {
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
}

/** Writes a key that the input chose, so `__proto__` is an ordinary key. */
export function setField(fields: Fields, key: string, value: Value): void {
  if (key !== '__proto__') fields[key] = value;
  else Object.defineProperty(fields, key, { value, enumerable: true, writable: true, configurable: true });
}

/** Go's zero values as JSON shows them: `""`, `0`, `false`, `[]` and `{}`. */
export function isZero(value: Value): boolean {
  if (value === null) return false;
  if (typeof value !== 'object') return !value;
  for (const _ in value) return false;
  return true;
}

/** Deep equality. The order of a map's keys does not count. */
export function isEqual(left: Value | undefined, right: Value | undefined): boolean {
  if (left === right) return true;
  if (Array.isArray(left) && Array.isArray(right)) {
    return left.length === right.length && left.every((item, index) => isEqual(item, right[index]));
  }
  if (!isFields(left) || !isFields(right)) return false;
  const keys = Object.keys(left);
  return keys.length === Object.keys(right).length && keys.every((key) => isEqual(left[key], getField(right, key)));
}
