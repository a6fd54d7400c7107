import { hasSyncOption } from '../argocd/diff-mode.ts';
import { SYNC_OPTIONS, syncOptionsOf } from '../argocd/sync-options.ts';
import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import { toYaml } from '../manifest/write.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { existsIn } from '../schema/model.ts';
import { builtInKindNames, OLDEST_KUBERNETES } from '../schema/table.ts';
import { cached } from '../support/cached.ts';
import { nearestName } from '../support/suggest.ts';
import type { Diagnosis, Remedy } from './diagnosis.ts';
import type { Cluster, Subject } from './subject.ts';
import { annotate } from './support/remedies.ts';
import { isInBuiltInGroup, isListed } from './support/served.ts';

const SKIP_DRY_RUN = 'SkipDryRunOnMissingResource';

export const unservedKind: Diagnosis = {
  name: 'unserved-kind',
  ofObject(subject) {
    const remedy = isInBuiltInGroup(subject.object) ? forBuiltIn(subject) : forCustom(subject);
    if (!remedy) return undefined;
    const { apiVersion, kind } = subject.object;
    return {
      path: ['apiVersion'],
      severity: 'error',
      message: `The cluster does not serve ${kind} in ${apiVersion}.`,
      consequence: 'The sync fails before anything is applied.',
      remedy,
    };
  },
};

const builtInKindsServed = cached((application: Evaluation) => {
  const { catalog } = application.normalized;
  return builtInKindNames()
    .map((name) => ({ apiVersion: name.replace(/\/\w+$/, ''), kind: name.replace(/.*\//, '') }))
    .filter((type) => isListed(application, type) ?? existsIn(catalog.kindOf(type), catalog.kubeMinor));
});

function forBuiltIn({ object, kind, application }: Subject): Remedy | undefined {
  const { kubeMinor, isClusterNewer } = application.normalized.catalog;
  const isKnown = kind.source === 'built-in';
  // A cluster older or newer than our schema table may have kinds that the table lacks.
  const isInTable = isKnown ? existsIn(kind, kubeMinor) : isClusterNewer || kubeMinor === OLDEST_KUBERNETES;
  if (isListed(application, object) ?? isInTable) return undefined;

  const served = builtInKindsServed(application);
  const nearest = nearestName(
    object.kind,
    served.map((other) => other.kind),
  );
  const successor = served.find((other) => other.kind === nearest);
  return successor
    ? { text: 'Use what the cluster serves. Its fields may differ.', snippet: toYaml(successor) }
    : { text: 'Remove the object. This lists what the cluster serves:', snippet: 'kubectl api-resources\n' };
}

/** By kind and group, the versions that the Applications' own CRDs serve. */
const versionsDefined = cached(
  (cluster: Cluster) =>
    new Map(
      cluster.ofKind('CustomResourceDefinition.apiextensions.k8s.io').map(({ object: { spec } }) => {
        const group = stringAt(spec, ['group']);
        const served = listAt(spec, ['versions']).filter((version) => valueAt(version, ['served']) !== false);
        const apiVersions = served.map((version) => `${group}/${stringAt(version, ['name'])}`);
        return [`${stringAt(spec, ['names', 'kind'])}.${group}`, apiVersions];
      }),
    ),
);

function forCustom(subject: Subject): Remedy | undefined {
  const { object, application, cluster, groupKind } = subject;
  const defined = versionsDefined(cluster).get(groupKind) ?? [];
  if (defined.includes(object.apiVersion)) return undefined;
  const apiVersion = defined.at(-1);
  if (apiVersion) return { text: 'Use a version that its CRD serves.', snippet: toYaml({ apiVersion }) };
  if (isListed(application, object) !== false || hasSyncOption(subject.object, subject.application.spec, SKIP_DRY_RUN))
    return undefined;
  return {
    text: 'Install its CRD first. If an operator creates the CRD during the sync, skip the dry run:',
    snippet: annotate({ [SYNC_OPTIONS]: [...syncOptionsOf(object), `${SKIP_DRY_RUN}=true`].join(',') }),
  };
}
