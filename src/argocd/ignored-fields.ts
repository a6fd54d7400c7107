import type { ObjectId } from '../manifest/identity.ts';
import { childAt, listAt, stringAt } from '../manifest/path.ts';
import { type Fields, isFields, type Value } from '../manifest/value.ts';
import { matchesWildcards } from '../support/wildcards.ts';

/** Runs a jq program that yields one object. It is `invalid` if it does not compile, and `failed` on this input only. */
export type Jq = (input: Fields, program: string) => Fields | 'invalid' | 'failed';

/** What an Application's `ignoreDifferences` say about one object. */
export interface IgnoredFields {
  readonly jsonPointers: readonly string[];
  readonly jqPathExpressions: readonly string[];
  readonly managedFieldsManagers: readonly string[];
}

export function ignoredFieldsOf(spec: Value | undefined, id: ObjectId): IgnoredFields {
  const entries = listAt(spec, ['ignoreDifferences']).filter((entry) => selects(entry, id));
  const texts = (key: string): string[] =>
    entries.flatMap((entry) => listAt(entry, [key])).filter((item) => typeof item === 'string');
  return {
    jsonPointers: texts('jsonPointers'),
    jqPathExpressions: texts('jqPathExpressions'),
    managedFieldsManagers: texts('managedFieldsManagers'),
  };
}

function selects(entry: Value, { group, kind, name, namespace }: ObjectId): boolean {
  const field = (key: string): string => stringAt(entry, [key]) ?? '';
  return (
    matchesWildcards(field('group'), group) &&
    matchesWildcards(field('kind'), kind) &&
    ['', name].includes(field('name')) &&
    ['', namespace].includes(field('namespace'))
  );
}

export function usesJq(spec: Value | undefined): boolean {
  return listAt(spec, ['ignoreDifferences']).some((entry) => listAt(entry, ['jqPathExpressions']).length > 0);
}

/** The first jq expression that does not compile. It stops Argo CD from comparing the Application at all. */
export function invalidExpression({ jqPathExpressions }: IgnoredFields, jq: Jq | undefined): string | undefined {
  return jqPathExpressions.find((expression) => jq?.({}, `del(${expression})`) === 'invalid');
}

/** As in Argo CD, a pointer or an expression that does not fit the object is skipped. */
export function withoutIgnored<T extends Fields>(object: T, ignored: IgnoredFields, jq: Jq | undefined): T {
  let rest: Fields = object;
  for (const pointer of ignored.jsonPointers.filter((each) => each.startsWith('/'))) {
    const steps = pointer.split('/').map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
    rest = without(rest, steps.slice(1)) as Fields;
  }
  for (const expression of ignored.jqPathExpressions) {
    const result = jq?.(rest, `del(${expression})`);
    if (isFields(result)) rest = result;
  }
  return rest as T;
}

function without(value: Value, [step = '', ...deeper]: readonly string[]): Value {
  const key = Array.isArray(value) && /^\d+$/.test(step) ? Number(step) : step;
  const child = childAt(value, key);
  if (child === undefined) return value;
  const kept = deeper.length > 0 ? [without(child, deeper)] : [];
  if (Array.isArray(value)) return value.toSpliced(Number(key), 1, ...kept);
  const entries = Object.entries(value as Fields);
  return Object.fromEntries(entries.flatMap((entry) => (entry[0] === key ? kept.map((item) => [key, item]) : [entry])));
}
