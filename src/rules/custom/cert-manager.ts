import type { Rule } from '../rule.ts';
import { customRule } from './index.ts';

export const certManager: Rule = customRule(
  {
    name: 'cert-manager',
    description: 'Writes the durations of a cert-manager Certificate as Go prints them.',
    reason: 'What passes through cert-manager’s Go types comes back with the duration in this spelling.',
    risk: 'Each Certificate that is stored in another spelling is OutOfSync until its next sync.',
  },
  [
    {
      match: { group: 'cert-manager.io', kind: 'Certificate' },
      path: ['spec.duration', 'spec.renewBefore', 'spec.renewal.windows[*].windowDuration'],
      action: 'duration',
    },
  ],
);
