import type { Rule } from '../rule.ts';
import { readyMade, reformattedBy } from './set.ts';

// To add its finalizer, the operator updates a whole PushSecret. It only patches an ExternalSecret, whose
// defaults differ between releases, so that kind is left to its CRD.

export const externalSecrets: Rule = readyMade(
  {
    name: 'external-secrets',
    group: 'external-secrets.io',
    description: 'Writes the refresh interval of a PushSecret as External Secrets does.',
    reason: reformattedBy('External Secrets'),
  },
  [{ kind: 'PushSecret', path: 'spec.refreshInterval', action: 'duration' }],
);
