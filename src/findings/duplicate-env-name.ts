import { pathOf } from '../schema/walk.ts';
import type { Diagnosis, Remedy } from './diagnosis.ts';
import { usesServerSideApply } from './support/application.ts';
import { snippetFor } from './support/remedies.ts';
import { isEnv, repeatsIn, SERVER_SIDE_APPLY_REFUSES } from './support/repeats.ts';

const KEEP_THE_LAST: Remedy = {
  text: 'Keep one, by hand or with this rule. If both are live, make that sync with Replace=true.',
  snippet: snippetFor('.unflap.yaml', { enable: ['duplicate-env'] }),
};

export const duplicateEnvName: Diagnosis = {
  name: 'duplicate-env-name',
  ofField(node, subject) {
    if (!isEnv(node)) return undefined;
    return repeatsIn(node).map(({ index, first, identity }) => ({
      path: [...pathOf(node), index],
      severity: usesServerSideApply(subject) ? 'error' : 'warning',
      message: `The variable with ${identity} is already set by env[${first}].`,
      consequence: `The last value wins. ${SERVER_SIDE_APPLY_REFUSES}, and a client-side sync that removes one deletes both.`,
      remedy: KEEP_THE_LAST,
    }));
  },
};
