import { hasSyncOption, usesServerSideApply } from '../argocd/diff-mode.ts';
import { invalidExpression } from '../argocd/ignored-fields.ts';
import { groupKindOf } from '../manifest/identity.ts';
import { formatPath, type Path, valueAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { isTooLargeForLastApplied } from '../rules/last-applied.ts';
import { fieldsUnknownToArgoCd } from '../schema/argo-cd-types.ts';
import type { Catalog } from '../schema/catalog.ts';
import { unmetExpectation } from '../schema/expected-type.ts';
import { existsIn } from '../schema/model.ts';
import { canonicalQuantity } from '../schema/quantity.ts';
import { repeatsIn } from '../schema/repeats.ts';
import { ARGO_CD_3_0 } from '../schema/versions.ts';
import { isInside, type Node, pathOf, walk } from '../schema/walk.ts';
import { advice, kubectlPatch, SERVER_SIDE_DIFF } from './commands.ts';
import { lastApplied } from './managers.ts';
import { isEmpty } from './mismatch.ts';
import type { Found, Pair } from './pair.ts';
import type { Remedy } from './report.ts';

/** Something that makes Argo CD show an error for an object. */
export interface Failure {
  readonly stage: 'sync-fails' | 'diff-fails';
  readonly path: Path;
  readonly reason: string;
  readonly remedies: readonly Remedy[];
}

interface Refusal extends Omit<Failure, 'stage'> {
  /** Argo CD's own prediction of a server-side apply fails on it too. */
  readonly breaksPrediction?: boolean;
}

/** Why Argo CD cannot sync or compare this form of the object. `changes` are what a sync would change. */
export function failuresOf(object: KubeObject, changes: readonly Found[], pair: Pair): Failure[] {
  const { live, mode, evaluation } = pair;
  const isServerSide = pair.appliesServerSide || usesServerSideApply(object, evaluation.spec);
  // A server-side diff is a dry run of a server-side apply.
  const isDryRun = live !== undefined && mode === 'server-side-diff';
  const refusals = [
    ...ofFields(object, evaluation.normalized.catalog, isServerSide || isDryRun),
    ...ofMetadata(object, pair, isServerSide),
    ...leftoverRollingUpdate(object, pair, isServerSide || isDryRun),
    ...ofImmutableFields(object, changes, pair),
  ];
  const failures = refusals.map(({ breaksPrediction, ...refusal }): Failure => {
    const failsInDiff = isDryRun || (live !== undefined && mode === 'server-side-apply' && breaksPrediction);
    return { ...refusal, stage: failsInDiff ? 'diff-fails' : 'sync-fails' };
  });
  return [...failures, ...ofExpressions(pair), ...(failures.length > 0 ? [] : newerThanArgoCd(object, pair))];
}

function ofFields(object: KubeObject, catalog: Catalog, isServerSide: boolean): Refusal[] {
  const refusals: Refusal[] = [];
  const { schema, source } = catalog.kindOf(object);
  // Such a cluster may have fields that the table lacks.
  const isKnown = (node: Node): boolean =>
    node.schema ? existsIn(node.schema, catalog.kubeMinor) : source === 'built-in' && catalog.isClusterNewer;
  walk({ value: object, schema }, (node) => {
    const refuse = (reason: string, remedy: string, breaksPrediction = true): false => {
      refusals.push({ path: pathOf(node), reason, remedies: [advice(remedy)], breaksPrediction });
      return false;
    };
    const expected = unmetExpectation(node);
    if (expected)
      return refuse(`The cluster expects ${expected.noun} here, and refuses the object.`, 'Correct it in Git.');
    if (!isServerSide) return true;
    if (!isKnown(node)) {
      const reason = 'The cluster has no such field, so server-side apply refuses the object.';
      return refuse(reason, 'Correct the field in Git, or delete it. "unflap check" suggests a spelling.');
    }
    const [repeat] = repeatsIn(node);
    if (repeat) {
      const reason = `Two items have ${repeat.identity}, so server-side apply refuses the object.`;
      return refuse(reason, 'Keep one of them in Git. "unflap check" says how to do that safely.');
    }
    if (!isRefusedNull(node)) return true;
    return refuse('The CRD allows no null here, so server-side apply refuses the object.', 'Delete it in Git.', false);
  });
  return refusals;
}

function isRefusedNull(node: Node): boolean {
  const { value, schema } = node;
  if (value !== null || !schema || schema.nullable || schema.default !== undefined) return false;
  return !isInside(node, (ancestor) => ancestor.schema.name !== undefined);
}

function ofMetadata(object: KubeObject, { live, evaluation }: Pair, isServerSide: boolean): Refusal[] {
  const isStale = (field: string): boolean => {
    const stated = valueAt(object, ['metadata', field]);
    return Boolean(stated) && stated !== valueAt(live, ['metadata', field]);
  };
  const refused = ['resourceVersion', ...(live ? ['uid'] : []), ...(isServerSide ? ['managedFields'] : [])];
  const refusals: Refusal[] = refused.filter(isStale).map((field) => ({
    path: ['metadata', field],
    reason: 'Only the cluster sets this field, and it refuses an object with a different value.',
    remedies: [advice('Delete it in Git.')],
  }));
  if (isServerSide || hasSyncOption(object, evaluation.spec, 'Replace') || !isTooLargeForLastApplied(object)) {
    return refusals;
  }
  const reason = 'Client-side apply copies the object into an annotation, and this one is over the limit of 256 KiB.';
  const remedy = 'Add ServerSideApply=true to the annotation argocd.argoproj.io/sync-options of the object.';
  return [...refusals, { path: [], reason, remedies: [advice(remedy)] }];
}

/** By kind, the strategy whose `rollingUpdate` the server fills in, and the type that forbids one. */
const STRATEGIES = new Map([
  ['Deployment.apps', { field: 'strategy', type: 'Recreate', isClearedClientSide: true }],
  ['StatefulSet.apps', { field: 'updateStrategy', type: 'OnDelete', isClearedClientSide: false }],
]);

function leftoverRollingUpdate(object: KubeObject, pair: Pair, isServerSide: boolean): Refusal[] {
  const { live, evaluation } = pair;
  const strategy = STRATEGIES.get(groupKindOf(object));
  if (!strategy || !live || hasSyncOption(object, evaluation.spec, 'Replace')) return [];
  const { field, type, isClearedClientSide } = strategy;
  const path = ['spec', field, 'rollingUpdate'];
  if (valueAt(object, ['spec', field, 'type']) !== type || !valueAt(live, path)) return [];
  const wasApplied = pair.ownersAt(path).some(({ isArgoCdApply }) => isArgoCdApply);
  const isCleared = isServerSide ? wasApplied : isClearedClientSide || valueAt(object, path) === null;
  if (isCleared || (!isServerSide && valueAt(lastApplied(live), path))) return [];
  return [
    {
      path,
      reason: `The cluster filled in rollingUpdate under the old strategy. A sync leaves it there, and the cluster refuses it together with type ${type}.`,
      remedies: [
        {
          title: 'Replace the strategy once by hand, then sync. This restarts no pod:',
          text: kubectlPatch(live, { op: 'replace', path: ['spec', field], value: { type } }),
        },
      ],
    },
  ];
}

/** By kind, the fields that cannot change once the object exists. */
const IMMUTABLE = new Map(
  Object.entries({
    'Job.batch': ['spec.template', 'spec.selector', 'spec.completions'],
    'Deployment.apps': ['spec.selector'],
    'DaemonSet.apps': ['spec.selector'],
    'StatefulSet.apps': ['spec.selector', 'spec.serviceName', 'spec.podManagementPolicy', 'spec.volumeClaimTemplates'],
    PersistentVolumeClaim: ['spec.volumeName', 'spec.accessModes'],
    'RoleBinding.rbac.authorization.k8s.io': ['roleRef'],
    'ClusterRoleBinding.rbac.authorization.k8s.io': ['roleRef'],
  }),
);

function ofImmutableFields(object: KubeObject, changes: readonly Found[], { live, evaluation }: Pair): Refusal[] {
  // A suspended Job can change in part, and a forced sync creates the object anew.
  if (valueAt(live, ['spec', 'suspend']) === true || hasSyncOption(object, evaluation.spec, 'Force')) return [];
  const changed = changes.filter(isRealChange).map(({ livePath }) => livePath);
  return (IMMUTABLE.get(groupKindOf(object)) ?? [])
    .map((field) => field.split('.'))
    .filter((field) => changed.some((path) => field.every((key, at) => path[at] === key)))
    .map((path) => ({
      path,
      reason: `A sync would change ${formatPath(path)}, which cannot change once the ${object.kind} exists.`,
      remedies: [
        advice(
          `Put the live value back in Git, or give the ${object.kind} a new name. A sync that prunes then deletes the old one.`,
        ),
      ],
    }));
}

/** False for a default, an empty value or a reformatted quantity: none of them changes what the cluster stores. */
function isRealChange({ cause, isHidden, desired = null, live, schema }: Found): boolean {
  if (cause === 'added' || isHidden || (isEmpty(desired) && isEmpty(live))) return false;
  return schema?.type !== 'quantity' || canonicalQuantity(desired, schema.milli) !== live;
}

function ofExpressions({ ignored, evaluation }: Pair): Failure[] {
  const invalid = invalidExpression(ignored, evaluation.jq);
  if (invalid === undefined) return [];
  const reason = `${JSON.stringify(invalid)} is not valid jq, so Argo CD cannot compare the Application.`;
  const remedies = [advice('Correct it under ignoreDifferences in the Application.')];
  return [{ stage: 'diff-fails', path: [], reason, remedies }];
}

/** Argo CD predicts a server-side apply from its own copy of Kubernetes' schemas. */
function newerThanArgoCd(object: KubeObject, { compared, mode, evaluation }: Pair): Failure[] {
  if (!compared || mode !== 'server-side-apply') return [];
  const { catalog } = evaluation.normalized;
  const live = catalog.argoMinor < ARGO_CD_3_0 ? compared : { ...compared, status: null };
  const newerField = [object, live]
    .flatMap((form) => fieldsUnknownToArgoCd(form, catalog))
    .find(({ schema }) => schema);
  if (!newerField) return [];
  const reason = `This Argo CD knows the fields of Kubernetes 1.${catalog.argoMinor}. With ServerSideApply=true it cannot compare an object that has a newer one.`;
  return [{ stage: 'diff-fails', path: pathOf(newerField), reason, remedies: [SERVER_SIDE_DIFF] }];
}
