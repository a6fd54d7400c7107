import type { Value } from '../manifest/value.ts';

export type SchemaType =
  | 'string'
  | 'integer'
  | 'number'
  | 'boolean'
  | 'bytes'
  | 'quantity'
  | 'int-or-string'
  | 'time'
  | 'any'
  | 'list'
  | 'map'
  | 'struct';

/** Kubernetes 1.x releases by their minor number. Both ends are inclusive. */
export interface Releases {
  readonly since: number;
  readonly until: number;
}

/** What is known about one field, built-in or custom. `since` and `until` say which releases have it. */
export interface Schema extends Releases {
  readonly type: SchemaType;
  /** A built-in struct's Go name, such as `EnvVar`. */
  readonly name: string | undefined;
  /** A struct's fields, those of other Kubernetes releases included. They are decoded on first use. */
  readonly fields: () => ReadonlyMap<string, Schema>;
  /** A list's items or a map's values. */
  readonly items: Schema | undefined;
  /** The fields that identify a list's items. */
  readonly keys: readonly string[] | undefined;
  /** Server-side apply overwrites it instead of merging. A list with neither this nor `keys` is a set. */
  readonly atomic: boolean;
  /** A struct that keeps fields which it does not declare. */
  readonly open: boolean;
  /** A struct field that also accepts a list or a boolean. */
  readonly loose: boolean;
  /** A pointer in Go, so that its zero value is stored and means something. */
  readonly pointer: boolean;
  /** The server leaves it out when it is unset. Otherwise it writes null or the zero value. */
  readonly omitEmpty: boolean;
  /** A quantity that the server rounds up to thousandths. */
  readonly milli: boolean;
  /** In a CRD: a null is stored. */
  readonly nullable: boolean;
  /** In a CRD: it must be present. */
  readonly required: boolean;
  /** From a CRD. Of built-in defaults, only those that the Go types declare, such as a port's protocol. */
  readonly default: Value | undefined;
}

export interface KindSchema extends Releases {
  /** With `none`, only the metadata is known. */
  readonly source: 'built-in' | 'crd' | 'bundled' | 'none';
  readonly schema: Schema;
  readonly namespaced: boolean | undefined;
  /** The server ignores `status` in what is applied. */
  readonly ignoresStatus: boolean;
}

export const ALL_RELEASES: Releases = { since: 0, until: Infinity };

export function existsIn({ since, until }: Releases, minor: number): boolean {
  return since <= minor && minor <= until;
}

const NO_FIELDS: ReadonlyMap<string, Schema> = new Map();

const UNSTATED: Schema = {
  type: 'any',
  name: undefined,
  fields: () => NO_FIELDS,
  items: undefined,
  keys: undefined,
  atomic: false,
  open: false,
  loose: false,
  pointer: false,
  omitEmpty: false,
  milli: false,
  nullable: false,
  required: false,
  default: undefined,
  ...ALL_RELEASES,
};

export function defineSchema(facts: Partial<Schema>): Schema {
  return { ...UNSTATED, ...facts };
}

/** Content that the server stores as it is. */
export const OPAQUE: Schema = defineSchema({ nullable: true });

export function childSchema(schema: Schema | undefined, key: string | number): Schema | undefined {
  return schema?.fields().get(String(key)) ?? schema?.items;
}
