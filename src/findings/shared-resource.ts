import { isHook } from '../argocd/hooks.ts';
import type { Diagnosis } from './diagnosis.ts';
import { isSameApplication } from './subject.ts';
import { mention, snippetFor } from './support/remedies.ts';

export const sharedResource: Diagnosis = {
  name: 'shared-resource',
  ofObject(subject) {
    const { object, cluster, groupKind, namespace, name } = subject;
    const [first] = cluster.named(groupKind, namespace, name);
    if (!first || isSameApplication(first, subject)) return undefined;
    if (isHook(object) && isHook(first.object)) return undefined;
    return {
      severity: 'warning',
      message: `Another Application has the same resource: ${mention(first)}.`,
      consequence:
        'Each sync takes it over, and the other Application turns OutOfSync. Deleting either Application deletes the resource.',
      remedy: {
        text: 'Keep it in one Application, and sync that one before you prune the other. This makes a sync fail instead of taking it over:',
        snippet: snippetFor('the Application', {
          spec: { syncPolicy: { syncOptions: ['FailOnSharedResource=true'] } },
        }),
      },
    };
  },
};
