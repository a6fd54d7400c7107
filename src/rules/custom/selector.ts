import { identify } from '../../manifest/identity.ts';
import { stringAt } from '../../manifest/path.ts';
import type { KubeObject } from '../../manifest/value.ts';
import { matchesWildcards } from '../../support/wildcards.ts';

type OneOrMore = string | readonly string[];

/** An object must match every field that is set. `*` matches any text, and a list matches any of its entries. */
export interface Selector {
  readonly group?: OneOrMore;
  readonly kind?: OneOrMore;
  readonly name?: OneOrMore;
  readonly labels?: Readonly<Record<string, string>>;
}

export function selects(selector: Selector | undefined, object: KubeObject): boolean {
  if (!selector) return true;
  const { group = '*', kind = '*', name = '*', labels = {} } = selector;
  const id = identify(object);
  return (
    fitsAny(group, id.group) &&
    fitsAny(kind, id.kind) &&
    fitsAny(name, id.name) &&
    Object.entries(labels).every(([key, value]) => fitsAny(value, stringAt(object, ['metadata', 'labels', key])))
  );
}

function fitsAny(patterns: OneOrMore, text: string | undefined): boolean {
  return text !== undefined && [patterns].flat().some((pattern) => matchesWildcards(pattern, text));
}
