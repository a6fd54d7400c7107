import { ignoreDifferencesYaml } from '../argocd/ignore-differences.ts';
import { identify } from '../manifest/identity.ts';
import { type Path, valueAt } from '../manifest/path.ts';
import { isEqual, isZero, type KubeObject, type Value } from '../manifest/value.ts';
import { toYaml } from '../manifest/write.ts';
import { sorted } from '../rules/custom/actions.ts';
import { canonicalDuration } from '../rules/custom/duration.ts';
import { Draft, type Surroundings } from '../rules/draft.ts';
import type { Rule } from '../rules/rule.ts';
import { type Address, formatAddress } from '../schema/address.ts';
import { canonicalQuantity } from '../schema/quantity.ts';
import { once } from '../support/cached.ts';
import type { Remedy } from './report.ts';

export const SET_LAST_APPLIED: Remedy = {
  title: 'Before the first sync with unflap, keep that sync from clearing the field:',
  text: 'unflap render SOURCE | kubectl apply set-last-applied -f -\n',
};

export function ignoreDifferences(object: KubeObject, address: Address): Remedy {
  return { title: 'To leave the field to it, add to the Application:', text: ignoreDifferencesYaml(object, address) };
}

/** A custom rule, where the live value is the desired one as an operator writes it back. */
export function customRule(object: KubeObject, address: Address, desired: Value, live: Value | undefined): Remedy[] {
  const rewrite = rewriteBetween(desired, live);
  if (!rewrite) return [];
  const { group, kind } = identify(object);
  const rule = {
    name: `${kind.toLowerCase()}-rewrites`,
    match: { group, kind },
    path: formatAddress(address),
    ...rewrite,
  };
  return [{ title: 'To write it as the operator does, add to .unflap.yaml:', text: toYaml({ rules: [rule] }) }];
}

function rewriteBetween(desired: Value, live: Value | undefined): { action: string } | undefined {
  if (live === undefined) return isZero(desired) ? { action: 'drop-empty' } : undefined;
  if (canonicalDuration(desired) === live) return { action: 'duration' };
  if (canonicalQuantity(desired) === live) return { action: 'quantity' };
  return Array.isArray(desired) && isEqual(sorted(desired), live) ? { action: 'sort' } : undefined;
}

/** Finds a rule that is off for this object, and that would drop the value at a path or make it the live one. */
export function rulesToEnable(
  object: KubeObject,
  rules: readonly Rule[],
  surroundings: Surroundings,
): (path: Path, live: Value | undefined) => Remedy[] {
  const outcomes = once(() =>
    rules.map((rule) => {
      const draft = new Draft(object, surroundings);
      rule.apply(draft);
      return { rule, object: draft.object, paths: new Set(draft.changes.map(({ path }) => JSON.stringify(path))) };
    }),
  );
  return (path, live) =>
    outcomes()
      .filter(({ paths }) => paths.has(JSON.stringify(path)))
      .filter((outcome) => [undefined, live].some((value) => isEqual(valueAt(outcome.object, path), value)))
      .slice(0, 1)
      .map(({ rule: { name, risk } }) => ({
        title: `A rule that is off would settle it. ${risk ? `${risk} ` : ''}In .unflap.yaml:`,
        text: `enable: [${name}]\n`,
      }));
}
