import type { Rule } from '../rule.ts';
import { readyMade, reformattedBy, under, WRITES_DEFAULTS } from './set.ts';

// The operator does not write its objects back. Its admission webhook turns a rule's labels and annotations into text.

const group = 'monitoring.coreos.com';
const ACTIONS = 'relabelings[*].action metricRelabelings[*].action';

export const prometheusOperator: readonly Rule[] = [
  readyMade(
    {
      name: 'prometheus-operator',
      group,
      description: 'Quotes the numbers and booleans in a PrometheusRule’s labels and annotations.',
      reason: reformattedBy('The Prometheus Operator’s webhook'),
    },
    [{ kind: 'PrometheusRule', path: under(['spec.groups[*].rules[*]'], 'labels.* annotations.*'), action: 'quote' }],
  ),
  readyMade(
    {
      name: 'prometheus-operator-defaults',
      group,
      description: 'Writes the default action of a monitor’s relabelings.',
      ...WRITES_DEFAULTS,
      risk: 'If your release of the CRD has no such default, each live monitor gains "action: replace".',
    },
    [
      {
        kind: ['ServiceMonitor', 'PodMonitor'],
        path: under(['spec.endpoints[*]', 'spec.podMetricsEndpoints[*]'], ACTIONS),
        action: 'default',
        value: 'replace',
      },
    ],
  ),
];
