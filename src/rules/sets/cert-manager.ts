import type { Rule } from '../rule.ts';
import { readyMade, reformattedBy } from './set.ts';

export const certManager: Rule = readyMade(
  {
    name: 'cert-manager',
    group: 'cert-manager.io',
    description: 'Writes the durations of a Certificate as cert-manager does.',
    reason: reformattedBy('cert-manager'),
  },
  [
    {
      kind: 'Certificate',
      path: ['spec.duration', 'spec.renewBefore', 'spec.renewal.windows[*].windowDuration'],
      action: 'duration',
    },
  ],
);
