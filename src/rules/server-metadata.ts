import { DIFF_MODES } from '../argocd/diff-mode.ts';
import { valueAt } from '../manifest/path.ts';
import { isFields } from '../manifest/value.ts';
import { LAST_APPLIED } from './last-applied.ts';
import type { Rule } from './rule.ts';

const SERVER_OWNED = [
  'uid',
  'resourceVersion',
  'generation',
  'selfLink',
  'managedFields',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
];

/** Argo CD leaves these out of its comparison, as it does `status`. */
const IGNORED = ['creationTimestamp', 'annotations'];

export const serverMetadata: Rule = {
  name: 'server-metadata',
  description: 'Drops the metadata and the status that only the cluster may set.',
  reason: 'Only the cluster sets this field. A value in Git fails the sync, or shows as a difference after every sync.',
  mattersIn: ({ path, before }) =>
    before === null || path[0] === 'status' || IGNORED.includes(String(path[1])) ? [] : DIFF_MODES,
  apply(draft) {
    for (const field of SERVER_OWNED) draft.remove(['metadata', field]);
    if (draft.kind.ignoresStatus) draft.remove(['status']);

    const path = ['metadata', 'annotations'];
    const annotations = valueAt(draft.object, path);
    if (isFields(annotations) && LAST_APPLIED in annotations) {
      draft.remove(Object.keys(annotations).length === 1 ? path : [...path, LAST_APPLIED]);
    }
  },
};
