import { HOOK, isHook } from '../argocd/hooks.ts';
import { valueAt } from '../manifest/path.ts';
import type { Diagnosis } from './diagnosis.ts';
import { annotate } from './support/remedies.ts';

const TTL = ['spec', 'ttlSecondsAfterFinished'];

export const jobTtl: Diagnosis = {
  name: 'job-ttl',
  ofObject({ object, groupKind }) {
    if (groupKind !== 'Job.batch' || valueAt(object, TTL) == null || isHook(object)) return undefined;
    return {
      path: TTL,
      severity: 'warning',
      message: 'Kubernetes deletes this Job after it finishes.',
      consequence: 'Argo CD then finds it missing and turns OutOfSync. With self-heal the Job runs again and again.',
      remedy: {
        text: 'Delete the TTL, or make the Job a hook, which runs once in each sync.',
        snippet: annotate({ [HOOK]: 'Sync', 'argocd.argoproj.io/hook-delete-policy': 'BeforeHookCreation' }),
      },
    };
  },
};
