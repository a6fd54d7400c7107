import { childAt, type Path } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import type { Schema } from '../schema/model.ts';
import { childSchema } from '../schema/model.ts';

/** The schema of the struct, map or list that holds the value at a path. */
export function holderSchema(root: Schema, path: Path): Schema | undefined {
  return path.slice(0, -1).reduce(childSchema, root);
}

/** The items of such a list are told apart by their keys or their value. Other managers may add their own. */
export function isMerged(list: Schema | undefined): list is Schema & { type: 'list' } {
  return list?.type === 'list' && !list.atomic;
}

/** For each item of `from`, the index of the same item in `to`. Items with equal keys pair up in order. */
export function pairItems(from: readonly Value[], to: readonly Value[], list: Schema): (number | undefined)[] {
  const identityOf = (item: Value): string =>
    toJson(list.keys?.map((key) => childAt(item, key) || (childSchema(list.items, key)?.default ?? null)) ?? [item]);
  const indexes = new Map<string, number[]>();
  for (const [index, item] of [...to.entries()].reverse()) {
    const identity = identityOf(item);
    indexes
      .set(identity, indexes.get(identity) ?? [])
      .get(identity)
      ?.push(index);
  }
  return from.map((item) => indexes.get(identityOf(item))?.pop());
}

const NO_ITEM = -1;

/** Carries paths from one form of an object over to another, whose lists may be in another order. */
export function counterparts(from: Value, to: Value, root: Schema): (path: Path) => Path {
  const pairs = new Map<Value[], (number | undefined)[]>();
  return (path) => {
    let [source, target, schema]: [Value | undefined, Value | undefined, Schema | undefined] = [from, to, root];
    return path.map((key) => {
      let step = key;
      if (Array.isArray(source) && Array.isArray(target) && isMerged(schema)) {
        if (!pairs.has(source)) pairs.set(source, pairItems(source, target, schema));
        step = pairs.get(source)?.[Number(key)] ?? NO_ITEM;
      }
      [source, target, schema] = [childAt(source, key), childAt(target, step), childSchema(schema, key)];
      return step;
    });
  };
}
