import type { Path } from '../manifest/path.ts';
import { isFields, type Value } from '../manifest/value.ts';
import { OPAQUE, type Schema } from './model.ts';

export interface ParentNode {
  readonly value: Value;
  readonly schema: Schema;
  readonly key?: string | number;
  readonly parent?: ParentNode;
}

/** A value inside an object, with what the schema says about it. */
export interface Node {
  readonly value: Value;
  /** Absent for a field that its struct does not have. */
  readonly schema: Schema | undefined;
  readonly key: string | number;
  readonly parent: ParentNode;
}

/** May return `false` to leave out what is inside the node. */
export type Visitor = (node: Node) => unknown;

/** Visits every value that the schema reaches, parents first. It does not enter unknown or opaque ones. */
export function walk(parent: ParentNode, visit: Visitor): void {
  const { value, schema } = parent;
  if (Array.isArray(value)) {
    if (schema.type !== 'list') return;
    for (let key = 0; key < value.length; key++)
      enter({ value: value[key] as Value, schema: schema.items, key, parent }, visit);
  } else if (isFields(value) && (schema.type === 'map' || schema.type === 'struct')) {
    const fields = schema.fields();
    const other = schema.items ?? (schema.open ? OPAQUE : undefined);
    for (const key in value)
      enter({ value: value[key] as Value, schema: fields.get(key) ?? other, key, parent }, visit);
  }
}

function enter(node: Node, visit: Visitor): void {
  if (visit(node) !== false && node.schema && typeof node.value === 'object') walk(node as ParentNode, visit);
}

export function pathOf({ key, parent }: Node | ParentNode): Path {
  return parent && key !== undefined ? [...pathOf(parent), key] : [];
}

/** Whether any of the values that hold this one passes the test. */
export function isInside({ parent }: Node | ParentNode, test: (ancestor: ParentNode) => boolean): boolean {
  return parent !== undefined && (test(parent) || isInside(parent, test));
}
