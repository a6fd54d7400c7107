import { childAt } from '../manifest/path.ts';
import { toJson } from '../manifest/write.ts';
import type { Node } from './walk.ts';

export interface Repeat {
  readonly index: number;
  /** The index of the earlier item. */
  readonly first: number;
  /** Such as `port 80 and protocol "TCP"`. */
  readonly identity: string;
}

/** The items of a list that have the same keys as an earlier one, defaults included. */
export function repeatsIn({ value, schema }: Node, keys: readonly string[] | undefined = schema?.keys): Repeat[] {
  if (!keys?.length || !Array.isArray(value)) return [];
  const firsts = new Map<string, number>();
  return value.flatMap((item, index) => {
    const values = keys.map((key) => childAt(item, key) ?? schema?.items?.fields().get(key)?.default);
    if (values.some((value) => value === undefined || value === '')) return [];
    const identity = keys.map((key, at) => `${key} ${toJson(values[at])}`).join(' and ');
    const first = firsts.get(identity) ?? index;
    firsts.set(identity, first);
    return first === index ? [] : [{ index, first, identity }];
  });
}
