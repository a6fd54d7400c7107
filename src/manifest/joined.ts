import { type Location, UnflapError } from '../support/errors.ts';
import { isFields, type Value } from './value.ts';

/** A symbol, so that copies of the object keep it and no output has it. */
const SECOND_OBJECT = Symbol('second object');

export interface TopLevelKey {
  readonly name: string;
  readonly line: number;
}

export const MISSING_SEPARATOR = 'a second object starts here, with no "---" line before it';

/** Two objects with no `---` between them are read as one map, in which `kind` and other keys come twice. */
export function markIfJoined(value: Value, keys: readonly TopLevelKey[], file: string): void {
  const seen = new Set<string>();
  const repeats = keys.filter(({ name }) => seen.has(name) || !seen.add(name));
  const [first, second] = repeats;
  if (first && second && repeats.some(({ name }) => name === 'kind')) markJoined(value, { file, line: first.line });
}

export function markJoined(value: Value, location: Location | undefined): void {
  if (location && isFields(value)) Object.assign(value, { [SECOND_OBJECT]: location });
}

/** Where the second object starts, in a document that held more than one. */
export function joinedAt(value: Value): Location | undefined {
  return isFields(value) ? Reflect.get(value, SECOND_OBJECT) : undefined;
}

/** Refuses live input that lacks a `---`. Otherwise the overwritten objects would be reported as missing. */
export function refuseJoined(liveValues: readonly Value[]): void {
  const location = liveValues.map(joinedAt).find(Boolean);
  if (location) throw new UnflapError('invalid-manifest', `${MISSING_SEPARATOR}; add that line`, location);
}
