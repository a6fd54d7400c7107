import type { Value } from '../manifest/value.ts';
import type { Schema } from '../schema/model.ts';
import type { Node, ParentNode } from '../schema/walk.ts';

// How the server writes a built-in field out again, once it has been through its Go type.

/** `false`, `0`, `""`, `[]` or `{}` in this field is the same as no field at all. */
export function omitsZero({ omitEmpty, pointer, type }: Schema): boolean {
  return omitEmpty && !pointer && type !== 'struct';
}

const ZERO_VALUES: Partial<Record<Schema['type'], Value>> = {
  string: '',
  integer: 0,
  boolean: false,
  quantity: '0',
  struct: {},
};

/** What the server stores for a field that the manifest leaves out, defaults aside. */
export function storedWhenUnset({ omitEmpty, pointer, type }: Schema): Value | undefined {
  if (omitEmpty) return undefined;
  return pointer ? null : (ZERO_VALUES[type] ?? null);
}

/** A claim template in a StatefulSet, as against a claim of its own. */
export function isClaimTemplate({ schema, parent }: Node | ParentNode): boolean {
  return schema?.name === 'PersistentVolumeClaim' && parent !== undefined;
}
