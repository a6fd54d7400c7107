import { unknownFieldCauses } from '../argocd/causes.ts';
import { diffModeOf } from '../argocd/diff-mode.ts';
import { isHook } from '../argocd/hooks.ts';
import { isEncrypted } from '../manifest/encrypted.ts';
import { formatId, groupKindOf, identify } from '../manifest/identity.ts';
import { refuseJoined } from '../manifest/joined.ts';
import { stringAt } from '../manifest/path.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import { changingFieldsIn, type Evaluation } from '../rules/evaluation.ts';
import { UnflapError } from '../support/errors.ts';
import { groupBy } from '../support/group-by.ts';
import { checkReportSize } from '../support/limits.ts';
import { syncOf, useUnflap } from './commands.ts';
import { managedFieldsOf } from './managers.ts';
import { definesKind, whyMissing } from './missing.ts';
import { differencesOf, isOnPlugin } from './object.ts';
import { type Pair, pairOf } from './pair.ts';
import { combined } from './remedies.ts';
import {
  type ApplicationDiff,
  ARGO_CD_STATUSES,
  type Difference,
  type DiffReport,
  type ObjectDiff,
  VERDICTS,
  type Verdict,
} from './report.ts';
import { applicationOf, needsPruning } from './tracking.ts';

type Outcome = Omit<ObjectDiff, 'application' | 'object' | 'origin'>;

/** One object's result, and the source that it belongs to. */
interface Entry {
  readonly evaluation: Evaluation;
  readonly result: ObjectDiff;
}

/** What Argo CD shows for each Application in its own mode, and why. The report holds no Secret's value. */
export function diff(evaluations: readonly Evaluation[], live: readonly Manifest[]): DiffReport {
  refuseJoined(live.map(({ object }) => object));
  const findLive = liveFinder(live.map(({ object }) => object));
  const desired = evaluations.flatMap((evaluation) =>
    evaluation.normalized.manifests.map((manifest) => {
      const skipped = whySkipped(manifest.object);
      return {
        manifest,
        evaluation,
        skipped,
        live: skipped ? undefined : findLive(manifest.object, evaluation.namespace),
      };
    }),
  );
  // Of an Application's two copies of one object, Argo CD syncs the later.
  const copies = groupBy(desired, (each) => each.live);
  let differenceCount = 0;
  const entries = desired.map(({ manifest, evaluation, skipped, live }): Entry => {
    const last = live && copies.get(live)?.findLast((each) => each.evaluation.name === evaluation.name);
    const note =
      skipped ??
      (last && last.manifest !== manifest
        ? 'The same resource is defined again later, and Argo CD applies only the last.'
        : undefined);
    const outcome = note ? { ...SKIPPED, notes: [note] } : outcomeOf(pairOf(manifest, live, evaluation), evaluations);
    differenceCount += outcome.differences.length;
    checkReportSize(differenceCount, 'differences', manifest.origin);
    const about = { application: evaluation.name, object: identify(live ?? manifest.object), origin: manifest.origin };
    return { evaluation, result: { ...about, ...outcome } };
  });
  entries.push(...leftOver(live, new Map(desired.map((each) => [each.live, each.evaluation]))));

  const entriesBySource = groupBy(entries, ({ evaluation }) => evaluation);
  const applications = [...groupBy(evaluations, (evaluation) => evaluation.name ?? evaluation).values()].map(
    (sources) => summarize(sources, (source) => (entriesBySource.get(source) ?? []).map(({ result }) => result)),
  );
  return {
    clean: applications.every(({ verdict }) => verdict === 'settles' || verdict === 'unflap-fixes'),
    applications,
    objects: entries.map(({ result }) => result),
  };
}

function summarize(sources: readonly Evaluation[], objectsOf: (source: Evaluation) => ObjectDiff[]): ApplicationDiff {
  const [{ name, spec, declared } = {} as Partial<Evaluation>] = sources;
  const objects = sources.flatMap(objectsOf);
  const advised = ({ remedies }: Difference): Difference['remedies'] => remedies.slice(0, 1);
  return {
    name,
    mode: diffModeOf(undefined, spec, declared?.application),
    onPlugin: sources.every(isOnPlugin),
    argoCd: worstOf(
      ARGO_CD_STATUSES,
      objects.map(({ argoCd }) => argoCd),
    ),
    verdict: worstOf(
      VERDICTS,
      objects.map(({ verdict }) => verdict),
    ),
    remedies: sources.flatMap((source) =>
      combined(
        objectsOf(source).flatMap(({ differences }) => differences.flatMap(advised)),
        source,
      ),
    ),
  };
}

function worstOf<T>(mildestFirst: readonly [T, ...T[]], found: readonly T[]): T {
  return mildestFirst.findLast((each) => found.includes(each)) ?? mildestFirst[0];
}

/** Why Argo CD's status does not depend on this object, or it cannot be compared. */
export function whySkipped(object: KubeObject): string | undefined {
  if (isHook(object)) return 'A hook is not part of the sync status.';
  if (!stringAt(object, ['metadata', 'name']))
    return 'It has no metadata.name, so it cannot be matched with a live object.';
  return isEncrypted(object) ? 'It is encrypted.' : undefined;
}

const SKIPPED: Outcome = {
  status: 'skipped',
  argoCd: 'synced',
  verdict: 'settles',
  notes: [],
  remedies: [],
  differences: [],
};

export function verdictOn({ class: kind, hidden }: Difference, onPlugin: boolean): Verdict {
  if (kind === 'generated') return onPlugin ? 'drift' : 'unflap-fixes';
  if (kind === 'noise') return hidden ? 'settles' : 'unflap-fixes';
  return kind === 'drift' ? 'drift' : 'needs-decision';
}

function outcomeOf(pair: Pair, evaluations: readonly Evaluation[]): Outcome {
  const { live, manifest, evaluation } = pair;
  const { argoCd, differences } = differencesOf(pair);
  const verdict = worstOf(
    VERDICTS,
    differences.map((difference) => verdictOn(difference, isOnPlugin(evaluation))),
  );
  if (
    !live &&
    !isOnPlugin(evaluation) &&
    changingFieldsIn(evaluation, manifest.rendered).some(({ path }) => path.join() === 'metadata,name')
  ) {
    const notes = [
      'The chart gives it a new name on each render, so Argo CD never finds it. unflap renames it only when something else changes.',
    ];
    return {
      status: 'synced',
      argoCd,
      verdict: 'unflap-fixes',
      notes,
      remedies: [useUnflap(evaluation, false, manifest.object)],
      differences: [],
    };
  }
  if (!live) {
    // What fails the sync is why the object is missing.
    const failed = { verdict, notes: ['It is in Git, and not in the cluster.'], remedies: [] };
    return {
      status: 'missing',
      argoCd,
      differences,
      ...(verdict === 'settles' ? whyMissing(pair, evaluations) : failed),
    };
  }
  const differs = verdict === 'drift' || verdict === 'needs-decision';
  const causes = differences.length > 0 ? unknownFieldCauses(manifest.rendered, evaluation.normalized.catalog) : [];
  const notes = causes.map(({ path, message }) => `${path}: ${message}`);
  if (differs && live.apiVersion !== manifest.object.apiVersion) {
    notes.push(
      `The live object was read as ${live.apiVersion}, whose fields may differ from those of the version in Git.`,
    );
  }
  if (differs && managedFieldsOf(live).length === 0) {
    notes.push('To see who wrote the live values, get them with kubectl’s --show-managed-fields.');
  }
  if (verdict === 'unflap-fixes' && needsOutsideCrd(pair)) {
    notes.push('The plugin needs this kind’s CRD to fix it: set UNFLAP_CLUSTER_CRDS=true, or list it under "crds".');
  }
  return { status: differs ? 'out-of-sync' : 'synced', argoCd, verdict, notes, remedies: [], differences };
}

function needsOutsideCrd({ manifest: { object }, evaluation }: Pair): boolean {
  return evaluation.normalized.catalog.kindOf(object).source === 'crd' && !definesKind(evaluation, object);
}

export function liveFinder(
  live: readonly KubeObject[],
): (object: KubeObject, destination?: string) => KubeObject | undefined {
  const keyOf = (object: KubeObject): string => `${groupKindOf(object)}/${identify(object).name}`;
  const byName = new Map<string, Map<string | undefined, KubeObject>>();
  for (const object of live) {
    byName.set(keyOf(object), (byName.get(keyOf(object)) ?? new Map()).set(identify(object).namespace, object));
  }
  return (object, destination) => {
    const byNamespace = byName.get(keyOf(object));
    const namespace = identify(object).namespace ?? destination;
    // A cluster-scoped object has no namespace, whatever Git says.
    const found = byNamespace?.get(namespace) ?? byNamespace?.get(undefined);
    if (found || namespace || !byNamespace) return found;
    if (byNamespace.size === 1) return [...byNamespace.values()][0];
    const reason = `${formatId(identify(object))} is live in several namespaces; name the destination with --namespace`;
    throw new UnflapError('usage', reason);
  };
}

/** The live objects that one of the Applications synced, and that Git no longer has. */
function leftOver(live: readonly Manifest[], paired: ReadonlyMap<KubeObject | undefined, Evaluation>): Entry[] {
  const keyOf = (object: KubeObject | undefined): string => JSON.stringify(object && identify(object));
  const known = new Set([...paired.keys()].map(keyOf));
  const others = live.filter(({ object }) => !known.has(keyOf(object)) && needsPruning(object));
  if (others.length === 0) return [];
  const sources = new Map([...paired].map(([object, evaluation]) => [object && applicationOf(object), evaluation]));
  return others.flatMap(({ object, origin }): Entry[] => {
    const evaluation = sources.get(applicationOf(object) ?? '');
    if (!evaluation) return [];
    const title = 'If it is still needed, put it back in Git. Otherwise delete it with a sync that prunes';
    const outcome: Outcome = {
      status: 'extra',
      argoCd: 'out-of-sync',
      verdict: 'drift',
      notes: ['The Application synced it, and Git no longer has it.'],
      remedies: [syncOf(title, object, evaluation, '--prune')],
      differences: [],
    };
    return [{ evaluation, result: { application: evaluation.name, object: identify(object), origin, ...outcome } }];
  });
}
