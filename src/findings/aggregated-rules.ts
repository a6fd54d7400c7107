import { listAt, valueAt } from '../manifest/path.ts';
import { toYaml } from '../manifest/write.ts';
import type { Diagnosis } from './diagnosis.ts';
import { isCompared } from './support/application.ts';

const RULES = ['rules'];

export const aggregatedRules: Diagnosis = {
  name: 'aggregated-rules',
  ofObject(subject) {
    const { object, groupKind, name } = subject;
    if (groupKind !== 'ClusterRole.rbac.authorization.k8s.io' || !object.aggregationRule) return undefined;
    const rules = [...listAt(object, RULES)];
    if (rules.length === 0 || !isCompared(subject, RULES)) return undefined;
    const labels = valueAt(object, ['aggregationRule', 'clusterRoleSelectors', 0, 'matchLabels']) ?? {};
    const { apiVersion, kind } = object;
    return {
      path: RULES,
      severity: 'warning',
      message: 'An aggregated ClusterRole has rules of its own.',
      consequence: 'Kubernetes overwrites them, so they grant nothing and the role stays OutOfSync.',
      remedy: {
        text: 'Move the rules to another ClusterRole that the aggregationRule selects.',
        snippet: toYaml({ apiVersion, kind, metadata: { name: `${name}-rules`, labels }, rules }),
      },
    };
  },
};
