import { isEqual, isFields, type Value } from '../../manifest/value.ts';
import { carry, SHORTEST_GENERATED_WORD } from './carry.ts';
import type { Spot } from './spots.ts';
import { fromBase64, isReordering, readable, toBase64, tokensOf, without } from './text.ts';

interface Kept {
  readonly values: Map<Spot, Value>;
  /** Spots that still hold something fresh, since nothing like it was there before. */
  readonly added: Spot[];
  /** Spots that still hold something fresh, since the earlier value does not fit. */
  readonly lost: Spot[];
}

/** A value for each spot, as far as possible from what `earlier` gives for it. */
export function keepValues(spots: readonly Spot[], earlier: (spot: Spot) => Value | undefined): Kept {
  // Both renders get the same treatment. Whatever then still differs between them is fresh.
  const attempts = spots.map((spot) => {
    const { fresh, twin } = spot;
    if (isReordering(fresh, twin)) return { spot, value: fresh, other: fresh, fits: true };
    const old = earlier(spot);
    const [value, other] = old === undefined ? [fresh, twin] : [carry(fresh, twin, old), carry(twin, fresh, old)];
    return { spot, value: value ?? fresh, other: other ?? value ?? twin, fits: value !== undefined };
  });

  // What is fresh may be a copy of a value that was just replaced.
  const replacements = attempts.flatMap(({ spot, value, other }) => [
    ...replacedParts(spot.fresh, value),
    ...replacedParts(spot.twin, other),
  ]);
  const kept: Kept = { values: new Map(), added: [], lost: [] };
  for (const { spot, value, other, fits } of attempts) {
    const replace = (side: Value): Value => (isEqual(value, other) ? side : replaceIn(side, replacements));
    kept.values.set(spot, replace(value));
    if (!isReordering(replace(value), replace(other))) kept[fits ? 'added' : 'lost'].push(spot);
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
    .filter(([from, to]) => from.length >= SHORTEST_GENERATED_WORD && from !== to)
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
