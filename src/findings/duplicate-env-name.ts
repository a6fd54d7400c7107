import { usesServerSideApply } from '../argocd/diff-mode.ts';
import { configSnippet } from '../config/snippet.ts';
import { repeatsIn } from '../schema/repeats.ts';
import { pathOf } from '../schema/walk.ts';
import type { Diagnosis } from './diagnosis.ts';
import { isEnv, SERVER_SIDE_APPLY_REFUSES } from './support/repeats.ts';

export const duplicateEnvName: Diagnosis = {
  name: 'duplicate-env-name',
  ofField(node, subject) {
    if (!isEnv(node)) return undefined;
    return repeatsIn(node).map(({ index, first, identity }) => ({
      path: [...pathOf(node), index],
      severity: usesServerSideApply(subject.object, subject.application.spec) ? 'error' : 'warning',
      message: `The variable with ${identity} is already set by env[${first}].`,
      consequence: `The last value wins. ${SERVER_SIDE_APPLY_REFUSES}, and a client-side sync that removes one deletes both.`,
      remedy: {
        text: 'Delete one, or turn on this rule. If the live object has both, use Replace=true for that sync.',
        snippet: configSnippet(subject.application, { enable: ['duplicate-env'] }),
      },
    }));
  },
};
