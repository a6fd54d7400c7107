import type { Rule } from '../rule.ts';
import { omittedBy, podEmptyValues, podQuantities, readyMade, reformattedBy, under } from './set.ts';

// To add its finalizer, KEDA updates the whole object from its Go type (apis/keda/v1alpha1).

const group = 'keda.sh';
const POD = 'spec.jobTargetRef.template.spec';

export const keda: readonly Rule[] = [
  readyMade(
    {
      name: 'keda',
      group,
      description: 'Writes the quantities of a ScaledJob as KEDA does.',
      reason: reformattedBy('KEDA'),
    },
    [{ kind: 'ScaledJob', path: podQuantities(POD), action: 'quantity' }],
  ),
  readyMade(
    {
      name: 'keda-empty-values',
      group,
      description: 'Drops the empty values that KEDA removes from a ScaledObject or a ScaledJob.',
      ...omittedBy('KEDA'),
    },
    [
      {
        kind: ['ScaledObject', 'ScaledJob'],
        path: under(['spec.triggers[*]'], 'name useCachedMetrics metricType authenticationRef.kind'),
        action: 'drop-empty',
      },
      {
        kind: 'ScaledObject',
        path: under(
          ['spec'],
          'advanced.restoreToOriginalReplicaCount advanced.horizontalPodAutoscalerConfig.name scaleTargetRef.envSourceContainerName',
        ),
        action: 'drop-empty',
      },
      { kind: 'ScaledJob', path: podEmptyValues(POD), action: 'drop-empty' },
    ],
  ),
];
