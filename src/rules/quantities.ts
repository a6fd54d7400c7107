import { PREDICTING_MODES } from '../argocd/diff-mode.ts';
import { isCrd } from '../schema/crd.ts';
import { canonicalQuantity } from '../schema/quantity.ts';
import { pathOf } from '../schema/walk.ts';
import type { Rule } from './rule.ts';

export const quantities: Rule = {
  name: 'quantities',
  description: 'Writes quantities as the cluster does, such as 1Gi for 1024Mi.',
  reason:
    'The cluster rewrites this quantity in its standard form, and Argo CD shows that as a difference. Behaviour does not change.',
  mattersIn: (_change, { argoNormalizes }) => (argoNormalizes ? [] : PREDICTING_MODES),
  apply(draft) {
    if (draft.kind.source !== 'built-in' || isCrd(draft.object)) return;
    draft.walk((node) => {
      if (node.schema?.type !== 'quantity') return;
      const canonical = canonicalQuantity(node.value, node.schema.milli);
      if (canonical !== undefined && canonical !== node.value) draft.set(pathOf(node), canonical);
    });
  },
};
