import { type Path, valueAt } from '../manifest/path.ts';
import { isEqual, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import type { NormalizedManifest } from '../normalize.ts';
import { maskAt } from '../report/mask.ts';
import type { Change, Surroundings } from '../rules/draft.ts';
import type { Rule } from '../rules/rule.ts';
import type { Schema } from '../schema/model.ts';
import { argoHasType, typedPassBlockers } from '../schema/typed-pass.ts';
import { type Address, addressOf, formatAddress } from './address.ts';
import { comparable } from './comparable.ts';
import { appliedForm, managersOf } from './managers.ts';
import { mismatches } from './mismatches.ts';
import { childSchema, counterparts } from './pairing.ts';
import { isEmpty, predict } from './predict.ts';
import { customRule, ignoreDifferences, rulesToEnable, SET_LAST_APPLIED } from './remedies.ts';
import type { Difference } from './report.ts';
import { isDefaulted } from './server-defaults.ts';

export interface Context extends Surroundings {
  readonly rules: readonly Rule[];
}

/** A place where Git and the cluster disagree. */
interface Mismatch {
  readonly address: Address;
  /** The form of the object that `path` leads through: the live one, where it has the value. */
  readonly holder: KubeObject;
  readonly path: Path;
  readonly desired: Value | undefined;
  readonly live: Value | undefined;
}

type Verdict = Omit<Difference, 'path' | 'desired' | 'live'>;

/** They drop a zero value that Git means. If the live value is another, someone changed it. */
const DROP_MEANT_ZEROS = ['empty-env', 'zero-values'];

/** Every difference between one object in Git and its live form, noise last. */
export function differencesOf(manifest: NormalizedManifest, live: KubeObject, context: Context): Difference[] {
  const { object, rendered, changes } = manifest;
  const { catalog, rules } = context;
  const { schema } = catalog.kindOf(object);
  const { desired, applied } = comparable(object, appliedForm(live) ?? {}, live);
  const isTyped = argoHasType(object, catalog) && typedPassBlockers(object, catalog).length === 0;
  const predicted = predict({ desired, live, applied, schema }, { isTyped }) as KubeObject;

  const [inDesired, inApplied] = [counterparts(live, desired, schema), counterparts(live, applied, schema)];
  const managerAt = managersOf(live);
  const rulesFor = rulesToEnable(object, rules, context);

  /** What is left to differ after the rules. */
  function remaining(path: Path): Mismatch {
    const value = valueAt(live, path);
    const holder = value === undefined ? predicted : live;
    const stated = value === undefined ? valueAt(predicted, path) : inDesired(path).value;
    return { address: addressOf(holder, schema, path), holder, path, desired: stated, live: value };
  }

  function judge({ address, path, desired: stated, live: value }: Mismatch): Verdict {
    const manager = value === undefined ? undefined : managerAt(path);
    const before = inApplied(path).value;
    const hasLeftGit = stated === undefined && before !== undefined;
    const byRule = rulesFor(inDesired(path).path, value);
    const isRewritable = byRule.length === 0 && stated !== undefined && !isTyped;
    const remedies = isRewritable ? customRule(object, address, stated, value) : byRule;
    const found = { class: 'drift', ...(manager && { manager: manager.name }), remedies } as const;

    if (value === undefined) return { ...found, reason: whyAbsent(schema, path) };
    if (hasLeftGit) return { ...found, reason: 'It left Git, and the last sync still applied it.' };
    if (isEqual(before, value)) return { ...found, reason: 'Git has changed since the last sync.' };
    if (!manager?.isController) {
      return {
        ...found,
        reason: manager ? `Last written by ${manager.name}.` : 'The live value is not the one in Git.',
      };
    }
    return {
      ...found,
      class: 'managed',
      reason: `${manager.name} owns this field, and may write it again after a sync.`,
      remedies: [...remedies, ignoreDifferences(object, address)],
    };
  }

  const rewritten = rewrittenPlaces(manifest, live, schema);
  const left = new Map(mismatches(live, predicted, schema).map((path) => [keyOf(path), remaining(path)]));
  const noise: Difference[] = [];
  for (const [index, change] of changes.entries()) {
    const mismatch = rewritten[index] as Mismatch;
    const key = keyOf(mismatch.path);
    const isAsRendered = isEqual(mismatch.live ?? null, change.before ?? null);
    if (isOverwrittenZero(change, mismatch, schema)) left.set(key, mismatch);
    else if (left.has(key) ? isAsRendered || change.after === undefined : !isEqual(mismatch.live, change.before)) {
      // What is still left is the rule's own doing, and the first sync ends it.
      const remedies = left.delete(key) && change.after === undefined ? [SET_LAST_APPLIED] : [];
      const reason = rules.find(({ name }) => name === change.rule)?.reason ?? '';
      noise.push(describe(mismatch, rendered, { class: 'noise', rule: change.rule, reason, remedies }));
    }
  }
  return [...[...left.values()].map((mismatch) => describe(mismatch, rendered, judge(mismatch))), ...noise];
}

function keyOf(path: Path): string {
  return JSON.stringify(path);
}

/** For each change, what Git had before it and what is live in that place. */
function rewrittenPlaces(
  { object, rendered, changes }: NormalizedManifest,
  live: KubeObject,
  schema: Schema,
): Mismatch[] {
  const [fromRendered, fromNormalized] = [counterparts(rendered, live, schema), counterparts(object, live, schema)];
  return changes.map(({ path, before }) => {
    // An earlier rule may have moved the items of a list.
    const isUnmoved = before !== undefined && isEqual(valueAt(rendered, path), before);
    const there = (isUnmoved ? fromRendered : fromNormalized)(path);
    const address = addressOf(isUnmoved ? rendered : object, schema, path);
    return { address, holder: live, path: there.path, desired: before, live: there.value };
  });
}

function isOverwrittenZero({ rule, path }: Change, { live }: Mismatch, schema: Schema): boolean {
  const holder = path.slice(0, -1).reduce(childSchema, schema);
  return (
    DROP_MEANT_ZEROS.includes(rule) && !isEmpty(live) && !isFields(live) && !isDefaulted(holder, path.at(-1) ?? '')
  );
}

function whyAbsent(schema: Schema, path: Path): string {
  const holder = path.slice(0, -1).reduce(childSchema, schema);
  const isUnknown = holder?.type === 'struct' && !holder.open && !childSchema(holder, path.at(-1) ?? '');
  return isUnknown ? 'The kind has no such field, so the server drops it.' : 'The live object lacks it.';
}

function describe(
  { address, holder, path, desired, live }: Mismatch,
  rendered: KubeObject,
  verdict: Verdict,
): Difference {
  // Either form may be the one that shows a Secret to be there.
  const mask = (value: Value): Value => maskAt(rendered, path, maskAt(holder, path, value));
  return {
    path: formatAddress(address),
    ...(desired !== undefined && { desired: mask(desired) }),
    ...(live !== undefined && { live: mask(live) }),
    ...verdict,
  };
}
