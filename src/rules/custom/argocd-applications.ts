import type { Rule } from '../rule.ts';
import { customRule } from './index.ts';

// The fields that Argo CD's Go types omit when empty, inner ones first. Its controller also removes an
// empty `helm`, `kustomize`, `directory` or `syncPolicy`. `automated: {}` and `plugin: {}` mean something.

/** The paths in `fields`, under each of the parents. */
function under(parents: readonly string[], fields: string): string[] {
  return parents.flatMap((parent) => fields.split(/\s+/).map((field) => `${parent}.${field}`));
}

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
  return customRule(
    {
      name: 'argocd-applications',
      description: 'Drops the zero values that Argo CD removes from a child Application.',
      reason: 'Argo CD writes an Application back without this zero value.',
      risk: 'A value put into one of those fields by hand is no longer seen as drift.',
    },
    [{ match: { group: 'argoproj.io', kind: 'Application' }, path, action: 'drop-empty' }],
  );
}
