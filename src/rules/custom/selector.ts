import { identify } from '../../manifest/identity.ts';
import { stringAt } from '../../manifest/path.ts';
import type { KubeObject } from '../../manifest/value.ts';

type OneOrMore = string | readonly string[];

/** An object must match all that is stated. `*` stands for any text, and a list for any of its entries. */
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
  return text !== undefined && [patterns].flat().some((pattern) => fits(pattern, text));
}

/** Not a regular expression, which takes exponential time over many wildcards. */
function fits(pattern: string, text: string): boolean {
  const [first = '', ...middle] = pattern.split('*');
  const last = middle.pop();
  if (last === undefined) return text === first;
  let offset = first.length;
  for (const part of middle) {
    const found = text.indexOf(part, offset);
    if (found === -1) return false;
    offset = found + part.length;
  }
  return text.startsWith(first) && text.slice(offset).endsWith(last);
}
