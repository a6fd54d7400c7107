import { isEqual, isFields, type Value } from '../../manifest/value.ts';
import { carry, SHORTEST_GENERATED_WORD } from './carry.ts';
import type { Spot } from './spots.ts';
import { fromBase64, isReordering, readable, toBase64, tokensOf, without } from './text.ts';

export interface Kept {
  readonly values: Map<Spot, Value>;
  /** Spots that still hold something fresh, since there was no earlier value. */
  readonly added: Spot[];
  /** Spots that still hold something fresh, since the earlier value does not fit. */
  readonly lost: Spot[];
}

/** A value for each spot, as far as possible from what `earlier` gives for it. */
export function keepValues(spots: readonly Spot[], earlier: (spot: Spot) => Value | undefined): Kept {
  const kept: Kept = { values: new Map(), added: [], lost: [] };
  for (const spot of spots) {
    const old = earlier(spot);
    const carried = isReordering(spot.fresh, spot.twin)
      ? spot.fresh
      : old === undefined
        ? old
        : carry(spot.fresh, spot.twin, old);
    if (carried !== undefined) kept.values.set(spot, carried);
  }

  // Any other spot may hold a copy of a value that was just replaced.
  const replacements = [...kept.values].flatMap(([{ fresh, twin }, value]) => [
    ...replacedParts(fresh, value),
    ...replacedParts(twin, value),
  ]);
  for (const spot of spots.filter((candidate) => !kept.values.has(candidate))) {
    const value = replaceIn(spot.fresh, replacements);
    kept.values.set(spot, value);
    if (!isEqual(value, replaceIn(spot.twin, replacements)))
      kept[earlier(spot) === undefined ? 'added' : 'lost'].push(spot);
  }
  return kept;
}

type Replacement = readonly [string, string];

function replacedParts(before: Value, after: Value): Replacement[] {
  const [oldText, newText] = [readable(before), readable(after)];
  const [oldTokens, newTokens] = [tokensOf(oldText), tokensOf(newText)];
  const [gone, come] = [without(oldTokens, newTokens), without(newTokens, oldTokens)];
  const words = gone.length === come.length ? gone.map((word, index): Replacement => [word, come[index] ?? word]) : [];
  return [[oldText, newText] as const, ...words]
    .filter(([text]) => text.length >= SHORTEST_GENERATED_WORD)
    .flatMap(([from, to]): Replacement[] => [
      [from, to],
      [toBase64(from), toBase64(to)],
    ]);
}

function replaceIn(value: Value, replacements: readonly Replacement[]): Value {
  if (typeof value === 'string') return replaceInText(value, replacements);
  if (Array.isArray(value)) return value.map((item) => replaceIn(item, replacements));
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, replaceIn(item, replacements)]));
}

function replaceInText(text: string, replacements: readonly Replacement[]): string {
  const replaced = replacements.reduce((rest, [from, to]) => rest.replaceAll(from, () => to), text);
  const decoded = replaced === text ? fromBase64(text) : undefined;
  return decoded === undefined ? replaced : toBase64(replaceInText(decoded, replacements));
}
