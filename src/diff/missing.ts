import { groupKindOf } from '../manifest/identity.ts';
import { valueAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { definitionsIn, isCrd } from '../schema/crd.ts';
import { cached } from '../support/cached.ts';
import { advice, syncOf } from './commands.ts';
import type { Pair } from './pair.ts';
import type { ObjectDiff } from './report.ts';

type Explanation = Pick<ObjectDiff, 'verdict' | 'notes' | 'remedies'> & Partial<Pick<ObjectDiff, 'argoCd'>>;

const kindsDefinedIn = cached(({ normalized }: Evaluation) => {
  const crds = normalized.manifests.map(({ object }) => object).filter(isCrd);
  return new Map(crds.flatMap(definitionsIn));
});

/** Whether the source brings the CRD for an object. */
export function definesKind(evaluation: Evaluation, { apiVersion, kind }: KubeObject): boolean {
  return kindsDefinedIn(evaluation).has(`${apiVersion}/${kind}`);
}

/** Why an object in Git is not in the cluster, and what to do about it. */
export function whyMissing({ manifest: { object }, evaluation }: Pair, all: readonly Evaluation[]): Explanation {
  const { apiVersions = [] } = evaluation;
  // Only a list that names kinds, as Argo CD's does, is the cluster's whole list.
  const isUnserved =
    apiVersions.includes('v1/ConfigMap') && !apiVersions.includes(`${object.apiVersion}/${object.kind}`);
  if (isUnserved && !all.some((source) => definesKind(source, object))) {
    return {
      argoCd: 'sync-fails',
      verdict: 'needs-decision',
      notes: [`The cluster does not serve ${object.kind} in ${object.apiVersion}, so the sync fails.`],
      remedies: [advice('Install its CRD, or use a version that "kubectl api-resources" lists.')],
    };
  }
  if (groupKindOf(object) === 'Job.batch' && valueAt(object, ['spec', 'ttlSecondsAfterFinished']) != null) {
    return {
      verdict: 'needs-decision',
      notes: [
        'Kubernetes deletes this Job after it finishes. Argo CD then finds it missing, and a sync runs it again.',
      ],
      remedies: [advice('Delete ttlSecondsAfterFinished, or make the Job a hook.')],
    };
  }
  return {
    verdict: 'drift',
    notes: ['It is in Git, and not in the cluster.'],
    remedies: [syncOf('Sync to create it', object, evaluation)],
  };
}
