import { childAt } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import type { Schema } from '../schema/model.ts';
import { childSchema } from '../schema/model.ts';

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

export const NO_ITEM = -1;
