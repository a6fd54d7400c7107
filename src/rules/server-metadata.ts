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

export const serverMetadata: Rule = {
  name: 'server-metadata',
  description: 'Drops the metadata and the status that only the server may set.',
  reason: 'Only the server sets this field, so a stated value fails the sync or differs forever.',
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
