import { SYNC_OPTIONS, syncOptionsOf } from '../argocd/sync-options.ts';
import { valueAt } from '../manifest/path.ts';
import { isFields } from '../manifest/value.ts';
import { isCrd } from '../schema/crd.ts';
import { isTooLargeForLastApplied } from './last-applied.ts';
import type { Rule } from './rule.ts';

export const largeObjects: Rule = {
  name: 'large-objects',
  description: 'Turns on server-side apply for a CRD that is too large for client-side apply.',
  reason:
    'Client-side apply copies the object into an annotation, and the sync fails when that is over 256 KiB. Server-side apply makes no copy.',
  mattersIn: () => ['client-side'],
  apply(draft) {
    const { object } = draft;
    // CRDs only. If another kind shrank again, it would return to client-side apply and deleted keys would stay live.
    if (!isCrd(object) || !isFields(object.metadata)) return;
    const options = syncOptionsOf(object);
    const isChosen = options.some((option) => option === 'Replace=true' || option.startsWith('ServerSideApply='));
    if (isChosen || !isTooLargeForLastApplied(object)) return;

    const path = ['metadata', 'annotations'];
    const value = [...options, 'ServerSideApply=true'].join(',');
    if (isFields(valueAt(object, path))) draft.set([...path, SYNC_OPTIONS], value);
    else draft.set(path, { [SYNC_OPTIONS]: value });
  },
};
