import { childAt, valueAt } from '../../manifest/path.ts';
import { isFields, isZero, type Value } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';
import { canonicalQuantity } from '../../schema/quantity.ts';
import type { Draft } from '../draft.ts';
import { canonicalDuration } from './duration.ts';
import { findAll, type Pattern } from './pattern.ts';

export interface Arguments {
  /** What `default` writes. */
  readonly value?: Value;
  /** The field of the items that `sort` compares. */
  readonly by?: string;
}

type Action = (draft: Draft, pattern: Pattern, given: Arguments) => void;

/** An action that maps each value to what takes its place, or to `undefined` to drop it. */
function rewriting(rewrite: (value: Value, given: Arguments) => Value | undefined): Action {
  return (draft, pattern, given) => {
    // In reverse, so that removing an item shifts no later index, and a map is handled after its contents.
    for (const { path } of findAll(draft.object, pattern).reverse()) {
      const before = valueAt(draft.object, path);
      const after = before === undefined ? undefined : rewrite(before, given);
      if (after === undefined) draft.remove(path);
      else draft.set(path, after);
    }
  };
}

export const actions = {
  drop: rewriting(() => undefined),
  'drop-empty': rewriting((value) => (value === null || isZero(value) ? undefined : value)),
  default: setDefault,
  sort: rewriting((value, { by }) => (Array.isArray(value) ? sorted(value, by) : value)),
  quantity: rewriting((value) => canonicalQuantity(value) ?? value),
  duration: rewriting((value) => canonicalDuration(value) ?? value),
  quote: rewriting((value) => (isPlainScalar(value) ? String(value) : value)),
} satisfies Record<string, Action>;

/** Whether Go and JavaScript print the value alike. Go switches to an exponent sooner for large and tiny numbers. */
function isPlainScalar(value: Value): boolean {
  if (typeof value !== 'number') return typeof value === 'boolean';
  return value === 0 || (Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6);
}

/** As with a CRD's defaults, the map that would hold the field must exist. */
function setDefault(draft: Draft, pattern: Pattern, { value = null }: Arguments): void {
  const field = String(pattern.at(-1));
  for (const holder of findAll(draft.object, pattern.slice(0, -1))) {
    if (isFields(holder.value) && childAt(holder.value, field) == null) draft.set([...holder.path, field], value);
  }
}

export function sorted(items: readonly Value[], by?: string): Value[] {
  return items
    .map((item) => ({ item, key: sortKey(by === undefined ? item : childAt(item, by)) }))
    .sort(({ key: left }, { key: right }) => {
      if (typeof left !== typeof right) return typeof left === 'number' ? -1 : 1;
      return left < right ? -1 : Number(left > right);
    })
    .map(({ item }) => item);
}

function sortKey(value: Value = ''): number | string {
  if (typeof value === 'number' || typeof value === 'bigint') return Number(value);
  return typeof value === 'string' ? value : toJson(value);
}
