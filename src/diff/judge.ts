import { hasSyncOption } from '../argocd/diff-mode.ts';
import { ignoreDifferencesYaml } from '../argocd/ignore-differences.ts';
import { type Path, valueAt } from '../manifest/path.ts';
import { isEqual } from '../manifest/value.ts';
import type { Address } from '../schema/address.ts';
import { childSchema, existsIn, type Schema } from '../schema/model.ts';
import { advice, syncOf } from './commands.ts';
import type { Manager } from './managers.ts';
import type { Found, Pair } from './pair.ts';
import { isMerged } from './pairing.ts';
import { dropRule, rewriteRule, ruleToEnable } from './remedies.ts';
import type { Difference, Remedy } from './report.ts';

export type Judgement = Omit<Difference, 'path' | 'desired' | 'live'>;

/** Why a difference is left after the rules, and what to do about it. */
export function judge(found: Found, address: Address, pair: Pair): Judgement {
  const { desired, live, applied, cause, isHidden, livePath } = found;
  const owners = pair.ownersAt(livePath);
  const writer = live === undefined ? undefined : (owners.find(({ role }) => role === 'controller') ?? owners.at(-1));
  const drift = (reason: string): Judgement => ({
    class: 'drift',
    manager: writer?.name,
    reason,
    remedies: [syncOf('If the live value is right, put it in Git. Otherwise sync', liveOf(pair), pair.evaluation)],
  });

  if (isFrozen(found, pair)) return FROZEN;
  if (cause === 'left') return drift('Git no longer has it, and the last sync applied it.');
  const byConfig = configFor(found, address, pair);
  if (writer?.role === 'controller' && !isEqual(applied, live)) {
    return {
      class: 'managed',
      manager: writer.name,
      reason: `${writer.name} wrote this value, and may write it again after each sync.`,
      remedies: managedRemedies(byConfig, found, address, pair),
    };
  }
  if (writer?.role === 'person' || isHidden) return drift(whoWrote(writer));
  if (live === undefined) return whyAbsent(found, address, byConfig, pair) ?? drift('The live object lacks it.');
  if (isEqual(applied, live)) return drift('Git has changed since the last sync.');
  const wasApplied = cause === 'changed' && writer !== undefined && isEqual(applied, desired);
  if (!byConfig && !wasApplied) return drift(whoWrote(writer));
  return {
    class: 'stuck',
    reason: `The cluster or an admission webhook ${cause === 'added' ? 'adds' : 'rewrites'} this on every sync.`,
    remedies: [byConfig ?? advice('Put the live value in Git.')],
  };
}

function liveOf({ live, manifest }: Pair): Found['form'] {
  return live ?? manifest.object;
}

/** A rule that would settle it. A ready-made set comes before a custom rule. */
function configFor(found: Found, address: Address, pair: Pair): Remedy | undefined {
  const isCustom = pair.evaluation.normalized.catalog.kindOf(pair.manifest.object).source !== 'built-in';
  // The value that was last applied is no operator's doing.
  if (found.live !== undefined && isEqual(found.applied, found.live)) return undefined;
  return (
    ruleToEnable(found.desiredPath, found.live, pair) ?? (isCustom ? rewriteRule(found, address, pair) : undefined)
  );
}

function whoWrote(manager: Manager | undefined): string {
  if (!manager) return 'The live value is not the one in Git.';
  if (manager.role === 'person') return `Someone changed it through ${manager.name}.`;
  return 'A sync wrote the live value. Git has changed since, or an admission webhook rewrote it.';
}

/** Undefined where the next sync will add the field. */
function whyAbsent(found: Found, address: Address, byConfig: Remedy | undefined, pair: Pair): Judgement | undefined {
  const { desired, schema, livePath, isReplaced } = found;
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
  // Whoever removes a field also removes it from managedFields. The server's own drops leave it there.
  const wasDropped = !isReplaced && pair.ownersAt(livePath).some(({ role }) => role === 'sync');
  if (byConfig) return stuck('The cluster does not keep this empty value. Behaviour is the same without it.', byConfig);
  if (!wasDropped) return undefined;
  const reason =
    'The last sync applied this field and the server dropped it, so the setting has no effect. ' +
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

const FROZEN: Judgement = {
  class: 'stuck',
  reason:
    'The Application ignores a field inside this list and has RespectIgnoreDifferences=true. ' +
    'Each sync then keeps the whole live list, so this change never arrives.',
  remedies: [advice('Remove RespectIgnoreDifferences=true, or the ignoreDifferences entry for this list.')],
};

function isFrozen({ livePath, live }: Found, pair: Pair): boolean {
  if (pair.live === pair.compared || !respectsIgnored(pair)) return false;
  const list = listKeptWhole(Array.isArray(live) ? [...livePath, 0] : livePath, pair);
  return list !== undefined && !isEqual(valueAt(pair.live, list), valueAt(pair.compared, list));
}

function managedRemedies(byConfig: Remedy | undefined, found: Found, address: Address, pair: Pair): Remedy[] {
  const ignore = ignoreField(found, address, pair);
  if (!byConfig) return [ignore];
  // Dropping a value that a controller sets is the riskier way. Respelling one keeps it watched.
  return found.live !== undefined && pair.hasType ? [ignore, byConfig] : [byConfig];
}

function ignoreField({ livePath }: Found, address: Address, pair: Pair): Remedy {
  const { object } = pair.manifest;
  if (!listKeptWhole(livePath, pair)) {
    return { title: 'To leave the field to it, add to the Application:', text: ignoreDifferencesYaml(object, address) };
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
