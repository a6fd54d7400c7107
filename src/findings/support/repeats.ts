import { childAt } from '../../manifest/path.ts';
import { toJson } from '../../manifest/write.ts';
import { type Node, pathOf } from '../../schema/walk.ts';
import type { Remedy } from '../diagnosis.ts';
import type { Subject } from '../subject.ts';
import { fieldSnippet } from './remedies.ts';

interface Repeat {
  readonly index: number;
  /** The index of the earlier item. */
  readonly first: number;
  /** Such as `port 80 and protocol "TCP"`. */
  readonly identity: string;
}

export const SERVER_SIDE_APPLY_REFUSES = 'Server-side apply refuses the object';

export function isEnv({ schema }: Node): boolean {
  return schema?.items?.name === 'EnvVar';
}

export function isPorts({ schema }: Node): boolean {
  return schema?.items?.name === 'ContainerPort' || schema?.items?.name === 'ServicePort';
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

export function keepOne(list: Node, { first }: Repeat, subject: Subject): Remedy {
  return {
    text: 'Change this item, or delete it and keep only the first:',
    snippet: fieldSnippet(subject, [...pathOf(list), first], childAt(list.value, first) ?? null),
  };
}
