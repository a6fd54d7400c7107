import { childAt, EACH, type Match, select } from '../../manifest/path.ts';
import type { Value } from '../../manifest/value.ts';

const ANY_DEPTH: unique symbol = Symbol('any depth');

/** The items whose fields have these values. */
type Filter = readonly (readonly [field: string, value: string])[];

type Step = string | number | typeof EACH | typeof ANY_DEPTH | Filter;
export type Pattern = readonly Step[];

const QUOTED = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const CONDITION = new RegExp(String.raw`([\w$-]+)=(${QUOTED}|[^\s"',=[\]]+)`, 'g');
const FILTER = `${CONDITION.source}(?:,${CONDITION.source})*`;
const IN_BRACKETS = String.raw`(?<index>\d{1,9})|(?<each>\*)|(?<key>${QUOTED})|(?<filter>${FILTER})`;
const STEP = new RegExp(String.raw`(?:^\.?|\.)(?<name>[\w$-]+|\*\*?)|\[(?:${IN_BRACKETS})\]`, 'gy');

/** Reads a path such as `spec.rules[*].to[name=web]["a.b/c"]`. Undefined if it is not valid. */
export function parsePattern(text: string): Pattern | undefined {
  const tokens = [...text.matchAll(STEP)];
  const steps = tokens.map(({ groups = {} }) => toStep(groups));
  const isWhole = text !== '' && tokens.map(([token]) => token).join('') === text;
  // A second `**` would match the same value many times.
  return isWhole && steps.indexOf(ANY_DEPTH) === steps.lastIndexOf(ANY_DEPTH) ? steps : undefined;
}

function toStep({ name, index, each, key = '', filter }: Record<string, string | undefined>): Step {
  if (name === '**') return ANY_DEPTH;
  if (name === '*' || each) return EACH;
  if (index) return Number(index);
  if (filter) return [...filter.matchAll(CONDITION)].map(([, field = '', value = '']) => [field, unquote(value)]);
  return name ?? unquote(key);
}

function unquote(text: string): string {
  return text.startsWith('"') ? JSON.parse(text) : text;
}

/** The values that match, in document order: parents before their contents, and list items by index. */
export function findAll(root: Value, pattern: Pattern): Match[] {
  return pattern.reduce<Match[]>(
    (matches, step) => matches.flatMap((match) => follow(match, step)),
    [{ path: [], value: root }],
  );
}

function follow(from: Match, step: Step): Match[] {
  if (step === ANY_DEPTH) return [from, ...follow(from, EACH).flatMap((child) => follow(child, step))];
  if (typeof step === 'object') return follow(from, EACH).filter(({ value }) => passes(value, step));
  return select(from.value, [step]).map(({ path, value }) => ({ path: [...from.path, ...path], value }));
}

function passes(item: Value, filter: Filter): boolean {
  return filter.every(([field, expected]) => {
    const value = childAt(item, field);
    return value !== undefined && typeof value !== 'object' && String(value) === expected;
  });
}
