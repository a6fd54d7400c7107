import { DIFF_MODES, PREDICTING_MODES } from '../argocd/diff-mode.ts';
import { groupKindOf } from '../manifest/identity.ts';
import { EACH, type PathPattern, select } from '../manifest/path.ts';
import { isZero, type Value } from '../manifest/value.ts';
import { attempt } from '../support/attempt.ts';
import type { Rule } from './rule.ts';

const WEBHOOK_BUNDLES: PathPattern[] = [['webhooks', EACH, 'clientConfig', 'caBundle']];

/** By kind, the fields that the server or a controller fills when they are empty. */
const ASSIGNED = new Map<string, PathPattern[]>(
  Object.entries({
    Service: [
      ['spec', 'clusterIP'],
      ['spec', 'clusterIPs'],
      ['spec', 'ipFamilies'],
      ['spec', 'healthCheckNodePort'],
      ['spec', 'ports', EACH, 'nodePort'],
    ],
    Namespace: [['spec', 'finalizers']],
    PersistentVolumeClaim: [['spec', 'volumeName']],
    Pod: [['spec', 'nodeName']],
    'Job.batch': [
      ['spec', 'selector'],
      ['spec', 'template', 'metadata', 'labels'],
    ],
    'ClusterRole.rbac.authorization.k8s.io': [['rules']],
    'MutatingWebhookConfiguration.admissionregistration.k8s.io': WEBHOOK_BUNDLES,
    'ValidatingWebhookConfiguration.admissionregistration.k8s.io': WEBHOOK_BUNDLES,
    'APIService.apiregistration.k8s.io': [['spec', 'caBundle']],
    'CustomResourceDefinition.apiextensions.k8s.io': [['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle']],
  }),
);

export const assignedFields: Rule = {
  name: 'assigned-fields',
  description: 'Drops an empty placeholder, such as clusterIP: "", that the cluster or a controller fills in.',
  reason:
    'The cluster or a controller fills in this empty field. Argo CD then shows that value as a difference, and a sync can clear it.',
  mattersIn: (_change, { object }) => (object.kind === 'Service' ? PREDICTING_MODES : DIFF_MODES),
  apply(draft) {
    const { object } = draft;
    // Nothing writes the rules of a role that is not aggregated.
    if (object.kind === 'ClusterRole' && !object.aggregationRule) return;
    for (const pattern of ASSIGNED.get(groupKindOf(object)) ?? []) {
      const isPlaceholder = pattern.at(-1) === 'caBundle' ? isPlaceholderBundle : isZero;
      for (const { path, value } of select(draft.object, pattern)) if (isPlaceholder(value)) draft.remove(path);
    }
  },
};

/** Scaffolding tools write `Cg==`, a line break in base64, where a certificate is to be injected. */
function isPlaceholderBundle(value: Value): boolean {
  return typeof value === 'string' && attempt(() => atob(value))?.trim() === '';
}
