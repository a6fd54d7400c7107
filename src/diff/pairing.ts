import { childAt, type Path } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import type { Schema } from '../schema/model.ts';

export function childSchema(schema: Schema | undefined, key: string | number): Schema | undefined {
  return schema?.fields().get(String(key)) ?? schema?.items;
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

/** The same place in another form of an object. Where that form lacks an item, the path keeps its index. */
export interface Counterpart {
  readonly path: Path;
  readonly value: Value | undefined;
}

/** Carries paths from one form of an object over to another, whose lists may be in another order. */
export function counterparts(from: Value, to: Value | undefined, root: Schema): (path: Path) => Counterpart {
  const pairs = new Map<Value[], (number | undefined)[]>();
  return (path) => {
    let [source, value, schema]: [Value | undefined, Value | undefined, Schema | undefined] = [from, to, root];
    const steps = path.map((key) => {
      let step: string | number | undefined = key;
      if (Array.isArray(source) && Array.isArray(value) && isMerged(schema)) {
        if (!pairs.has(source)) pairs.set(source, pairItems(source, value, schema));
        step = pairs.get(source)?.[Number(key)];
      }
      value = step === undefined ? undefined : childAt(value, step);
      [source, schema] = [childAt(source, key), childSchema(schema, key)];
      return step ?? key;
    });
    return { path: steps, value };
  };
}
