import type { Rule } from '../rule.ts';
import { readyMade, WRITES_DEFAULTS } from './set.ts';

// Kyverno's webhook leaves a policy as it is. These are the defaults that its CRDs have inside `rules`.

const kind = ['ClusterPolicy', 'Policy'];

export const kyverno: Rule = readyMade(
  {
    name: 'kyverno-defaults',
    group: 'kyverno.io',
    description: 'Writes the defaults of a Kyverno policy’s rules.',
    ...WRITES_DEFAULTS,
  },
  [
    {
      kind,
      path: ['spec.rules[*].skipBackgroundRequests', 'spec.rules[*].validate.allowExistingViolations'],
      action: 'default',
      value: true,
    },
  ],
);
