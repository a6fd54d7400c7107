import { typedPassCauses } from '../argocd/causes.ts';
import { isHook } from '../argocd/hooks.ts';
import { isEncrypted } from '../manifest/encrypted.ts';
import { formatId, groupKindOf, identify } from '../manifest/identity.ts';
import { stringAt } from '../manifest/path.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import type { NormalizedManifest } from '../rules/normalize.ts';
import { UnflapError } from '../support/errors.ts';
import { entriesOf } from './managers.ts';
import { differencesOf } from './object.ts';
import type { DiffReport, ObjectDiff } from './report.ts';
import { applicationOf, needsPruning } from './tracking.ts';
import type { Context } from './verdict.ts';

type Outcome = Pick<ObjectDiff, 'status' | 'notes' | 'differences'>;

/** Compares the normalized objects with live ones. The report holds no Secret's value. */
export function diff(applications: readonly Evaluation[], live: readonly Manifest[]): DiffReport {
  const findLive = liveFinder(live.map(({ object }) => object));
  const pairs = applications.flatMap(({ normalized: { manifests, catalog, rules }, namespace }) => {
    const context = { catalog, rules, objects: manifests.map(({ rendered }) => rendered) };
    return manifests.map((manifest) => {
      const skipped = whySkipped(manifest.object);
      return { manifest, context, skipped, twin: skipped ? undefined : findLive(manifest.object, namespace) };
    });
  });
  // Of two for one live object, Argo CD syncs the later.
  const winners = new Map(pairs.map(({ twin, manifest }) => [twin, manifest]));

  const desired = pairs.map(({ manifest, context, skipped, twin }): ObjectDiff => {
    const about = { object: identify(twin ?? manifest.object), origin: manifest.origin };
    if (skipped) return { ...about, ...stated('skipped', skipped) };
    if (!twin) return { ...about, ...stated('missing', 'It is in Git, and not in the cluster.') };
    if (winners.get(twin) !== manifest) return { ...about, ...stated('skipped', 'A later copy takes its place.') };
    return { ...about, ...compare(manifest, twin, context) };
  });

  const objects = [...desired, ...leftOver(live, new Set(winners.keys()))];
  return { clean: objects.every(({ status }) => status === 'synced' || status === 'skipped'), objects };
}

/** Why Argo CD's status does not depend on this object, or it cannot be compared. */
export function whySkipped(object: KubeObject): string | undefined {
  if (isHook(object)) return 'A hook is not part of the sync status.';
  if (!stringAt(object, ['metadata', 'name'])) return 'It has no name to look for.';
  return isEncrypted(object) ? 'It is encrypted.' : undefined;
}

function stated(status: ObjectDiff['status'], note: string): Outcome {
  return { status, notes: [note], differences: [] };
}

function compare(manifest: NormalizedManifest, live: KubeObject, context: Context): Outcome {
  const differences = differencesOf(manifest, live, context);
  const differs = differences.some((difference) => difference.class !== 'noise');
  const causes = differences.length > 0 ? typedPassCauses(manifest.rendered, context.catalog) : [];
  const notes = causes.map(({ path, message }) => `${path}: ${message}`);
  if (differs && live.apiVersion !== manifest.object.apiVersion) {
    notes.push(`The live object is given as ${live.apiVersion}, whose fields may be others than Git's version has.`);
  }
  if (differs && entriesOf(live).length === 0) {
    notes.push('To see who wrote the live values, get them with kubectl’s --show-managed-fields.');
  }
  return { status: differs ? 'out-of-sync' : 'synced', notes, differences };
}

function liveFinder(live: readonly KubeObject[]): (object: KubeObject, destination?: string) => KubeObject | undefined {
  const keyOf = (object: KubeObject): string => `${groupKindOf(object)}/${identify(object).name}`;
  const byName = new Map<string, Map<string | undefined, KubeObject>>();
  for (const object of live) {
    byName.set(keyOf(object), (byName.get(keyOf(object)) ?? new Map()).set(identify(object).namespace, object));
  }
  return (object, destination) => {
    const byNamespace = byName.get(keyOf(object));
    const namespace = identify(object).namespace ?? destination;
    // An object of the whole cluster has no namespace, whatever Git says.
    const found = byNamespace?.get(namespace) ?? byNamespace?.get(undefined);
    if (found || namespace || !byNamespace) return found;
    if (byNamespace.size === 1) return [...byNamespace.values()][0];
    const reason = `${formatId(identify(object))} is live in several namespaces; name the destination with --namespace`;
    throw new UnflapError('usage', reason);
  };
}

/** The live objects that one of the Applications synced, and that Git no longer has. */
function leftOver(live: readonly Manifest[], paired: ReadonlySet<KubeObject | undefined>): ObjectDiff[] {
  const keyOf = (object: KubeObject): string => JSON.stringify(identify(object));
  const twins = [...paired].filter((object) => object !== undefined);
  const known = new Set(twins.map(keyOf));
  const others = live.filter(({ object }) => !known.has(keyOf(object)) && needsPruning(object));
  const applications = new Set(others.length > 0 ? twins.flatMap((object) => applicationOf(object) ?? []) : []);
  return others
    .filter(({ object }) => applications.has(applicationOf(object) ?? ''))
    .map(({ object, origin }) => ({
      object: identify(object),
      origin,
      ...stated('extra', 'The Application synced it, and Git no longer has it. A sync that prunes deletes it.'),
    }));
}
