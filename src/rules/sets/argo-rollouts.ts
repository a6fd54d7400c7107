import type { Rule } from '../rule.ts';
import { omittedBy, podEmptyValues, podQuantities, readyMade, reformattedBy } from './set.ts';

// The controller rewrites a whole Rollout from its Go type, for example when it defaults `replicas`. It also hashes the
// pod template from that type, so neither set starts a rollout.

const group = 'argoproj.io';
const kind = 'Rollout';
const POD = 'spec.template.spec';

export const argoRollouts: readonly Rule[] = [
  readyMade(
    {
      name: 'argo-rollouts',
      group,
      description: 'Writes the quantities of a Rollout as its controller does.',
      reason: reformattedBy('Argo Rollouts'),
    },
    [{ kind, path: podQuantities(POD), action: 'quantity' }],
  ),
  readyMade(
    {
      name: 'argo-rollouts-empty-values',
      group,
      description: 'Drops the empty values that the controller removes from a Rollout.',
      ...omittedBy('Argo Rollouts'),
    },
    // Not `paused`: the next sync would resume a Rollout that someone has paused.
    [
      {
        kind,
        path: [...podEmptyValues(POD), 'spec.minReadySeconds', 'spec.progressDeadlineAbort'],
        action: 'drop-empty',
      },
    ],
  ),
];
