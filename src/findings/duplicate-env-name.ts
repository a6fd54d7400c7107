import { pathOf } from '../schema/walk.ts';
import type { Diagnosis } from './diagnosis.ts';
import { usesServerSideApply } from './support/application.ts';
import { snippetFor } from './support/remedies.ts';
import { repeatsIn, SERVER_SIDE_APPLY_REFUSES } from './support/repeats.ts';

export const duplicateEnvName: Diagnosis = {
  name: 'duplicate-env-name',
  ofField(node, subject) {
    if (node.key !== 'env') return undefined;
    return repeatsIn(node).map(({ index, first, identity }) => ({
      path: [...pathOf(node), index],
      severity: usesServerSideApply(subject) ? 'error' : 'warning',
      message: `The variable with ${identity} is already set by env[${first}].`,
      consequence: `The last value wins. ${SERVER_SIDE_APPLY_REFUSES}, and a client-side sync that removes one deletes both.`,
      remedy: {
        text: 'Keep one, by hand or with this rule. If both are live, make that sync with Replace=true.',
        snippet: snippetFor('.unflap.yaml', { enable: ['duplicate-env'] }),
      },
    }));
  },
};
