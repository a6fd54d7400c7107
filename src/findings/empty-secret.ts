import { usesServerSideApply } from '../argocd/diff-mode.ts';
import { isEqual, isZero } from '../manifest/value.ts';
import type { Diagnosis } from './diagnosis.ts';
import { isCompared } from './support/application.ts';
import { ignoreField } from './support/remedies.ts';

const DATA = ['data'];

export const emptySecret: Diagnosis = {
  name: 'empty-secret',
  ofObject(subject) {
    const { object, groupKind } = subject;
    if (groupKind !== 'Secret' || !isEqual(object.data, {}) || !isZero(object.stringData ?? {})) return undefined;
    if (!isCompared(subject, DATA) || usesServerSideApply(subject.object, subject.application.spec)) return undefined;
    return {
      path: DATA,
      severity: 'warning',
      message: 'The Secret has "data: {}" in Git.',
      consequence: 'Once a controller fills it, it stays OutOfSync under client-side apply.',
      remedy: {
        text: 'Have Argo CD ignore its data. Do not delete the line once the Secret is synced: the next sync would wipe the data.',
        snippet: ignoreField(subject, DATA),
      },
    };
  },
};
