import { hasSyncOption } from '../argocd/diff-mode.ts';
import { ignoreDifferencesYaml } from '../argocd/ignore-differences.ts';
import { formatPath, listAt, type Path, valueAt } from '../manifest/path.ts';
import { isEqual } from '../manifest/value.ts';
import type { Address } from '../schema/address.ts';
import { childSchema, existsIn, type Schema } from '../schema/model.ts';
import { advice, syncOf } from './commands.ts';
import type { Manager } from './managers.ts';
import { isEmpty } from './mismatch.ts';
import type { Found, Pair } from './pair.ts';
import { isMerged } from './pairing.ts';
import { dropRule, rewriteRule, ruleToEnable } from './remedies.ts';
import type { Difference, Remedy } from './report.ts';

export type Judgement = Omit<Difference, 'path' | 'desired' | 'live'>;

/** Why a difference is left after the rules, and what to do about it. */
export function judge(found: Found, address: Address, pair: Pair): Judgement {
  const { desired, live, applied, cause, isHidden, livePath } = found;
  const owners = pair.ownersAt(livePath);
  const controller = owners.find(({ role }) => role === 'controller');
  const writer = live === undefined ? undefined : (controller ?? owners.at(-1));
  const drift = (reason: string, ...others: Remedy[]): Judgement => ({
    class: 'drift',
    manager: writer?.name,
    reason,
    remedies: [
      syncOf('If the live value is right, put it in Git. Otherwise sync', liveOf(pair), pair.evaluation),
      ...others,
    ],
  });

  if (isFrozen(found, pair)) return FROZEN;
  if (cause === 'order') return drift('The items are in a different order in Git.');
  if (cause === 'left' && formatPath(livePath) === 'spec.replicas') {
    return {
      ...drift('Git no longer has it, so the next sync scales the workload to one pod.'),
      remedies: [KEEP_REPLICAS],
    };
  }
  if (cause === 'left') return drift('It was removed from Git after the last sync.');
  if (live !== undefined && isEqual(applied, live)) return drift('Git has changed since the last sync.');
  if (writer?.role === 'person') return drift(whoWrote(writer));
  const byConfig = configFor(found, address, pair);
  if (writer?.role === 'controller') {
    const reason = `${writer.name} wrote this value, and may write it again after each sync.`;
    return {
      class: 'managed',
      manager: writer.name,
      reason,
      remedies: [byConfig ?? ignoreField(found, address, pair)],
    };
  }
  if (isHidden) return drift(whoWrote(writer));
  const dropped = live === undefined ? whyDropped(found, address, byConfig, pair) : undefined;
  if (dropped) return dropped;

  // A rule must not undo an edit in Git. So suggest one first only if this exact value was synced, or if the rule only
  // reformats it.
  const wasApplied = desired !== undefined && isEqual(applied, desired);
  const isSame = byConfig?.config?.rules?.every(({ action }) => action === 'duration' || action === 'quantity') ?? true;
  if (byConfig ? wasApplied || isSame : wasApplied && writer) {
    const what = live === undefined ? 'drops' : cause === 'added' ? 'adds' : 'rewrites';
    const reason = `An operator, a webhook or the cluster itself ${what} this after every sync.`;
    return { class: 'stuck', reason, remedies: [byConfig ?? advice('Put the live value in Git.')] };
  }
  const later = byConfig
    ? [{ ...byConfig, title: `If the difference returns after a sync, an operator rewrites it. ${byConfig.title}` }]
    : [];
  return drift(live === undefined ? 'The live object lacks it.' : whoWrote(writer), ...later);
}

function liveOf({ live, manifest }: Pair): Found['form'] {
  return live ?? manifest.object;
}

/** A rule that would settle it. A ready-made set comes before a custom rule. */
function configFor(found: Found, address: Address, pair: Pair): Remedy | undefined {
  const isCustom = pair.evaluation.normalized.catalog.kindOf(pair.manifest.object).source !== 'built-in';
  return (
    ruleToEnable(found.desiredPath, found.live, pair) ?? (isCustom ? rewriteRule(found, address, pair) : undefined)
  );
}

function whoWrote(manager: Manager | undefined): string {
  if (!manager) return 'The live value is not the one in Git.';
  if (manager.role === 'person') return `Someone changed it through ${manager.name}.`;
  return 'A sync wrote the live value. Git has changed since, or an admission webhook rewrote it.';
}

/** Why the cluster drops a field, if the cause is known. */
function whyDropped(found: Found, address: Address, byConfig: Remedy | undefined, pair: Pair): Judgement | undefined {
  const { desired, schema, livePath } = found;
  const stuck = (reason: string, ...remedies: Remedy[]): Judgement => ({ class: 'stuck', reason, remedies });
  const holder = livePath.slice(0, -1).reduce(childSchema, pair.schema);
  const { kubeMinor, isClusterNewer } = pair.evaluation.normalized.catalog;
  const isUnknown = schema
    ? !existsIn(schema, kubeMinor)
    : holder?.type === 'struct' && !holder.open && !isClusterNewer;
  if (isUnknown) {
    const correct = advice('Correct the field in Git, or delete it. "unflap check" suggests a spelling.');
    const reason = 'The cluster has no such field and drops it on every sync, so the setting has no effect.';
    return stuck(reason, correct, ...(byConfig ? [byConfig] : []));
  }
  if (desired === null && holder?.type === 'map' && pair.hasType) {
    const reason = 'Client-side apply drops a key that is null, and Argo CD expects it with an empty value.';
    return stuck(reason, advice('Delete the key in Git, or give it a value.'));
  }
  // A client that removes a field also removes it from managedFields. If the API server drops it, it stays listed.
  if (!pair.ownersAt(livePath).some(({ role, namesField }) => role === 'sync' && namesField)) return undefined;
  if (isEmpty(desired)) return byConfig && stuck('The cluster does not store this empty value.', byConfig);
  const reason =
    'The last sync applied this field and the cluster dropped it, so the setting has no effect. ' +
    'Its feature gate is off, or an admission webhook removes it.';
  return stuck(reason, dropRule(address, pair));
}

/**
 * With `RespectIgnoreDifferences=true`, a sync keeps the whole live list that holds an ignored field,
 * unless Argo CD knows how to merge that list. This is the outermost such list on the way to a field.
 */
function listKeptWhole(path: Path, { schema: root, hasType }: Pair): Path | undefined {
  let schema: Schema | undefined = root;
  for (const [at, key] of path.entries()) {
    if (typeof key === 'number' && !(hasType && isMerged(schema))) return path.slice(0, at);
    schema = childSchema(schema, key);
  }
  return undefined;
}

function respectsIgnored({ manifest, evaluation }: Pair): boolean {
  return hasSyncOption(manifest.object, evaluation.spec, 'RespectIgnoreDifferences');
}

const KEEP_REPLICAS: Remedy = advice(
  'To keep the count, put it back in Git. If an autoscaler sets it, also ignore /spec/replicas with RespectIgnoreDifferences=true.',
);

const FROZEN: Judgement = {
  class: 'stuck',
  reason:
    'The Application ignores a field inside this list and has RespectIgnoreDifferences=true. ' +
    'Each sync then leaves the whole live list as it is, so this change never reaches the cluster.',
  remedies: [advice('Remove RespectIgnoreDifferences=true, or the ignoreDifferences entry for this list.')],
};

function isFrozen({ livePath, live }: Found, pair: Pair): boolean {
  if (pair.live === pair.compared || !respectsIgnored(pair)) return false;
  const list = listKeptWhole(Array.isArray(live) ? [...livePath, 0] : livePath, pair);
  return list !== undefined && !isEqual(valueAt(pair.live, list), valueAt(pair.compared, list));
}

function ignoreField({ livePath }: Found, address: Address, pair: Pair): Remedy {
  const { object } = pair.manifest;
  if (!listKeptWhole(livePath, pair)) {
    const hasOthers = !respectsIgnored(pair) && listAt(pair.evaluation.spec, ['ignoreDifferences']).length > 0;
    const caution =
      ' Leave out the sync option if you already ignore a field inside a list: it can keep your edits to that list from reaching the cluster.';
    const title = `To have Argo CD ignore the field, add this to the Application.${hasOthers ? caution : ''}`;
    return { title, text: ignoreDifferencesYaml(object, address) };
  }
  if (respectsIgnored(pair)) {
    return advice(
      'Put the live value in Git. Do not ignore the field: with RespectIgnoreDifferences=true, ' +
        'no later edit to its list would reach the cluster.',
    );
  }
  return {
    title:
      "To hide the difference, add this to the Application. Each sync still writes Git's value for a moment. " +
      'Do not add RespectIgnoreDifferences=true: no later edit to this list would reach the cluster.',
    text: ignoreDifferencesYaml(object, address, false),
  };
}
