import { type Path, stringAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { type Selector, selects } from '../rules/custom/selector.ts';
import { cached } from '../support/cached.ts';
import type { UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';
import { findingGroups } from './finding-names.ts';

/** Turns rules and findings on or off, for every object or for those that match. */
export interface Switch {
  readonly match?: Selector;
  readonly enable?: readonly string[];
  readonly disable?: readonly string[];
}

/** Under `disable`, every rule and finding. */
export const ALL = 'all';

export function splitNames(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** An object's `unflap/enable` and `unflap/disable` annotations. Cached, as every rule and finding reads them. */
export const annotatedSwitch: (object: KubeObject) => Switch = cached((object) => {
  const names = (key: string): string[] => splitNames(stringAt(object, ['metadata', 'annotations', key]) ?? '');
  return { enable: names('unflap/enable'), disable: names('unflap/disable') };
});

/**
 * Whether a rule or a finding is on. The last switch that names it decides, and an object's annotations come last.
 * Within one switch a name wins over its group. Undefined if no switch names it.
 */
export function decide(switches: readonly Switch[], name: string, object?: KubeObject): boolean | undefined {
  const groups = Object.entries(findingGroups).filter(([, members]) => members.some((member) => member === name));
  const handles = [name, ...groups.map(([group]) => group), ALL];
  for (const { match, enable, disable } of (object ? [...switches, annotatedSwitch(object)] : switches).toReversed()) {
    const handle = handles.find((candidate) => disable?.includes(candidate) || enable?.includes(candidate));
    if (handle && (object ? selects(match, object) : !match)) return !disable?.includes(handle);
  }
  return undefined;
}

/** Makes the error for a mistake, given where it is in what was checked. */
export type Refuse = (reason: string, path: Path) => UnflapError;

export function checkNames(given: Switch, known: readonly string[], refuse: Refuse): void {
  for (const list of ['enable', 'disable'] as const) {
    const candidates = list === 'disable' ? [...known, ALL] : known;
    for (const [index, name] of (given[list] ?? []).entries()) {
      if (!candidates.includes(name)) throw refuse(unknownName('rule or finding', name, candidates), [list, index]);
    }
  }
}
