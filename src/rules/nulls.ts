import { DIFF_MODES } from '../argocd/diff-mode.ts';
import { groupKindOf } from '../manifest/identity.ts';
import { argoHasType } from '../schema/argo-cd-types.ts';
import { isInside, type Node, pathOf } from '../schema/walk.ts';
import type { Draft } from './draft.ts';
import type { Rule } from './rule.ts';
import { isClaimTemplate, storedWhenUnset } from './stored-form.ts';

export const nulls: Rule = {
  name: 'nulls',
  description: 'Drops nulls that the cluster would drop. In a ConfigMap’s data a null becomes "".',
  reason:
    'The cluster does not store this null. Argo CD shows that as a difference, or server-side apply refuses the object.',
  mattersIn({ path, after }, { schema, isBuiltIn, hasType }) {
    if (!schema) return DIFF_MODES;
    if (after === '') return ['client-side'];
    if (hasType || path[0] === 'metadata') return [];
    // Client-side apply ignores a null, except inside a list.
    const isInList = path.some((key) => typeof key === 'number');
    const isRefused = !isBuiltIn && schema.default === undefined;
    const serverSide = DIFF_MODES.filter(
      (mode) => mode === 'server-side-apply' || (mode === 'server-side-diff' && isRefused),
    );
    return isInList ? ['client-side', ...serverSide] : serverSide;
  },
  apply(draft) {
    const isConfigMap = groupKindOf(draft.object) === 'ConfigMap';
    for (const node of draft.emptyValues()) {
      if (node.value !== null) continue;
      if (isConfigMap && node.parent.key === 'data') draft.set(pathOf(node), '');
      else if (serverDrops(node, draft)) draft.remove(pathOf(node));
    }
  },
};

function serverDrops(node: Node, draft: Draft): boolean {
  const { schema, parent } = node;
  if (!schema) return true;
  if (schema.nullable || parent.schema.type === 'list') return false;
  if (parent.schema.type === 'map') {
    // In a Go map the apply modes disagree: one drops the key and the other stores it empty.
    const isGoMap = isInside(node, (ancestor) => ancestor.schema.name !== undefined);
    return !isGoMap && schema.default === undefined;
  }
  return !isAddedBackByServer(node, draft);
}

/**
 * Server-side apply compares an atomic list or map as a whole. If the cluster always adds this field, dropping the null
 * would create a difference.
 */
function isAddedBackByServer(node: Node, { object, surroundings }: Draft): boolean {
  const stored = node.schema && storedWhenUnset(node.schema);
  if (stored === undefined || !argoHasType(object, surroundings.catalog)) return false;
  // atomic-defaults writes the other fields of a claim template, and the divisor.
  if (isInside(node, isClaimTemplate)) return stored === null;
  return node.key !== 'divisor' && isInside(node, ({ schema }) => schema.atomic);
}
