import type { Rule } from '../rule.ts';
import { omittedBy, readyMade, under } from './set.ts';

// The fields that Argo CD's Go types omit when empty, inner ones first. Its controller also removes an
// empty `helm`, `kustomize`, `directory` or `syncPolicy`. `automated: {}` and `plugin: {}` mean something.

const SOURCES = ['spec.source', 'spec.sources[*]'];
const RENDERED_SOURCES = [...SOURCES, 'spec.sourceHydrator.drySource'];

const OMITTED = [
  ...under(
    RENDERED_SOURCES,
    `helm.parameters[*].* helm.fileParameters[*].* helm.valueFiles helm.parameters helm.fileParameters helm.values
     helm.releaseName helm.version helm.namespace helm.kubeVersion helm.apiVersions helm.passCredentials
     helm.ignoreMissingValueFiles helm.skipCrds helm.skipTests helm.skipSchemaValidation
     kustomize.patches[*].target.* kustomize.patches[*].path kustomize.patches[*].patch kustomize.patches[*].options
     kustomize.* directory.jsonnet.*[*].code directory.jsonnet.* directory.* plugin.*`,
  ),
  ...under(SOURCES, 'path targetRevision chart ref name tagPrefix helm kustomize directory'),
  ...under(['spec.syncPolicy'], 'syncOptions managedNamespaceMetadata.* retry.limit retry.refresh'),
  ...under(['spec.syncPolicy.retry.backoff'], 'duration maxDuration'),
  ...under(['spec.ignoreDifferences[*]'], 'group name namespace jsonPointers jqPathExpressions managedFieldsManagers'),
  ...under(['spec'], 'destination.* syncPolicy ignoreDifferences info sources'),
];

/** From Argo CD 3.4 on these are pointers, and a `false` is kept. */
const OMITTED_BEFORE_3_4 = under(['spec.syncPolicy.automated'], 'prune selfHeal allowEmpty');

export function argocdApplications(argocdVersion = ''): Rule {
  const path = /^v?(?:[12]|3\.[0-3])\b/.test(argocdVersion) ? [...OMITTED, ...OMITTED_BEFORE_3_4] : OMITTED;
  return readyMade(
    {
      name: 'argocd-applications',
      group: 'argoproj.io',
      description: 'Drops the empty values that Argo CD removes from a child Application.',
      reason: omittedBy('Argo CD').reason,
    },
    [{ kind: 'Application', path, action: 'drop-empty' }],
  );
}
