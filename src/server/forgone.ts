import { isEncrypted } from '../manifest/encrypted.ts';
import { groupOf } from '../manifest/identity.ts';
import { type Change, Draft } from '../rules/draft.ts';
import type { Evaluation } from '../rules/evaluation.ts';

/** For each object, what the default rules that are turned off for it would change, however they were turned off. */
export function forgoneChanges({ normalized: { manifests, catalog, rules }, isOn }: Evaluation): Change[][] {
  const surroundings = { catalog, objects: manifests.map(({ rendered }) => rendered) };
  const defaults = rules.filter(({ risk }) => !risk);
  return manifests.map(({ object, rendered }) => {
    const draft = new Draft(object, surroundings);
    for (const rule of isEncrypted(object) ? [] : defaults) {
      if ((rule.group && rule.group !== groupOf(object)) || isOn?.(rule.name, rendered) !== false) continue;
      draft.rule = rule.name;
      rule.apply(draft);
    }
    return draft.changes;
  });
}
