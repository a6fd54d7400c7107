import { isCrd } from '../schema/crd.ts';
import { canonicalQuantity } from '../schema/quantity.ts';
import { pathOf } from '../schema/walk.ts';
import type { Rule } from './rule.ts';

export const quantities: Rule = {
  name: 'quantities',
  description: 'Writes built-in quantities in canonical form.',
  reason: 'The server stores the same amount in this spelling.',
  apply(draft) {
    if (draft.kind.source !== 'built-in' || isCrd(draft.object)) return;
    draft.walk((node) => {
      if (node.schema?.type !== 'quantity') return;
      const canonical = canonicalQuantity(node.value, node.schema.milli);
      if (canonical !== undefined && canonical !== node.value) draft.set(pathOf(node), canonical);
    });
  },
};
