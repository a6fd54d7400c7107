import { hasSyncOption, optsOutOfServerSideApply, usesServerSideApply } from '../argocd/diff-mode.ts';
import { SYNC_OPTIONS, syncOptionsOf } from '../argocd/sync-options.ts';
import { isTooLargeForLastApplied } from '../rules/last-applied.ts';
import type { Diagnosis } from './diagnosis.ts';
import { annotate } from './support/remedies.ts';

export const tooLarge: Diagnosis = {
  name: 'too-large',
  ofObject(subject) {
    const { object } = subject;
    if (
      usesServerSideApply(subject.object, subject.application.spec) ||
      hasSyncOption(subject.object, subject.application.spec, 'Replace')
    )
      return undefined;
    if (!isTooLargeForLastApplied(object)) return undefined;
    const others = syncOptionsOf(object).filter((option) => !option.startsWith('ServerSideApply='));
    const optOut = optsOutOfServerSideApply(subject.object) ? ', and opts out of server-side apply' : '';
    return {
      severity: 'error',
      message: `The object is too large for client-side apply${optOut}.`,
      consequence: 'Its copy in the last-applied-configuration annotation is over 256 KiB, so the sync fails.',
      remedy: {
        text: 'Turn on server-side apply for it, and leave that on even if the object shrinks.',
        snippet: annotate({ [SYNC_OPTIONS]: [...others, 'ServerSideApply=true'].join(',') }),
      },
    };
  },
};
