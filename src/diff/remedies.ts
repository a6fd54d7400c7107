import { configSnippet } from '../config/snippet.ts';
import { identify } from '../manifest/identity.ts';
import { maskAt } from '../manifest/mask.ts';
import { type Path, valueAt } from '../manifest/path.ts';
import { isEqual, isZero, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { sorted } from '../rules/custom/actions.ts';
import { canonicalDuration } from '../rules/custom/duration.ts';
import { Draft, type Surroundings } from '../rules/draft.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { type Address, formatAddress } from '../schema/address.ts';
import { canonicalQuantity } from '../schema/quantity.ts';
import { cached } from '../support/cached.ts';
import { groupBy } from '../support/group-by.ts';
import type { Found, Pair } from './pair.ts';
import type { AdvisedConfig, AdvisedRule, Remedy } from './report.ts';

// The remedies that are unflap's own configuration.

export function configRemedy(title: string, config: AdvisedConfig, evaluation: Evaluation): Remedy {
  return { title, text: configSnippet(evaluation, { ...config }), config };
}

/** All the configuration that these remedies advise for one source, as one snippet. */
export function combined(remedies: readonly Remedy[], evaluation: Evaluation): Remedy[] {
  const enable = [...new Set(remedies.flatMap(({ config }) => config?.enable ?? []))];
  const entries = remedies.flatMap(({ config }) => config?.rules ?? []);
  const rules = [...groupBy(entries, (rule) => toJson({ ...rule, path: '' })).values()].map((alike) => {
    const paths = [...new Set(alike.flatMap(({ path }) => path))];
    return { ...alike[0], path: paths.length > 1 ? paths : paths[0] } as AdvisedRule;
  });
  const config = { ...(enable.length > 0 && { enable }), ...(rules.length > 0 && { rules }) };
  return isZero(config) ? [] : [configRemedy('All the configuration suggested above, combined:', config, evaluation)];
}

/** Suggests a custom rule, if the live value is just an operator's rewrite of the value in Git. */
export function rewriteRule(found: Found, address: Address, { manifest, evaluation }: Pair): Remedy | undefined {
  const rewrite = rewriteBetween(found);
  if (!rewrite) return undefined;
  const { group, kind, name } = identify(manifest.object);
  // A default may be right for this object only.
  const match = { group, kind, ...(rewrite.action === 'default' && { name }) };
  const rule = { name: `${kind.toLowerCase()}-rewrites`, match, path: formatAddress(address), ...rewrite };
  return configRemedy(
    'Put the live value in Git, or add a rule that makes the same change.',
    { rules: [rule] },
    evaluation,
  );
}

function rewriteBetween({
  desired,
  live,
  cause,
  form,
  desiredPath,
}: Found): { action: string; value?: Value } | undefined {
  if (desired === undefined) {
    const canBeShown = live !== undefined && isEqual(maskAt(form, desiredPath, live), live);
    return cause === 'added' && canBeShown ? { action: 'default', value: live } : undefined;
  }
  if (live === undefined) return desired === null || isZero(desired) ? { action: 'drop-empty' } : undefined;
  if (canonicalDuration(desired) === live) return { action: 'duration' };
  if (canonicalQuantity(desired) === live) return { action: 'quantity' };
  return Array.isArray(desired) && isEqual(sorted(desired), live) ? { action: 'sort' } : undefined;
}

export function dropRule(address: Address, { manifest, evaluation }: Pair): Remedy {
  const { group, kind, name } = identify(manifest.object);
  const rule = { name: 'not-stored', match: { group, kind, name }, path: formatAddress(address), action: 'drop' };
  const title =
    'Delete the field in Git, or add a rule that drops it. Remove that rule once the cluster keeps the field.';
  return configRemedy(title, { rules: [rule] }, evaluation);
}

const surroundingsOf = cached(
  ({ normalized: { catalog, manifests } }: Evaluation): Surroundings => ({
    catalog,
    objects: manifests.map(({ rendered }) => rendered),
  }),
);

/** What each rule would still change in the normalized object. Only one that is off changes anything. */
const outcomesOf = cached(({ manifest, evaluation }: Pair) =>
  evaluation.normalized.rules.map((rule) => {
    const draft = new Draft(manifest.object, surroundingsOf(evaluation));
    rule.apply(draft);
    return { rule, object: draft.object, paths: new Set(draft.changes.map(({ path }) => JSON.stringify(path))) };
  }),
);

/** A rule or a ready-made set that is off for this object, and would make the value the live one. */
export function ruleToEnable(path: Path, live: Value | undefined, pair: Pair): Remedy | undefined {
  const outcome = outcomesOf(pair).find(
    ({ paths, object }) => paths.has(JSON.stringify(path)) && isEqual(valueAt(object, path), live),
  );
  if (!outcome) return undefined;
  const { name, description, risk } = outcome.rule;
  const title = `Turn on ${name}. ${description}${risk ? ` The risk: ${risk}` : ''}`;
  return configRemedy(title, { enable: [name] }, pair.evaluation);
}
