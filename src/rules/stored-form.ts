import type { Value } from '../manifest/value.ts';
import type { Schema } from '../schema/model.ts';
import type { Node, ParentNode } from '../schema/walk.ts';

// What the API server stores for a built-in field. The field's Go type decides.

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

/** Whether this is one of a StatefulSet's `volumeClaimTemplates`, and not a top-level PersistentVolumeClaim. */
export function isClaimTemplate({ schema, parent }: Node | ParentNode): boolean {
  return schema?.name === 'PersistentVolumeClaim' && parent !== undefined;
}
