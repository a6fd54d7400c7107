import { PREDICTING_MODES } from '../argocd/diff-mode.ts';
import { groupKindOf } from '../manifest/identity.ts';
import { isZero, type Value } from '../manifest/value.ts';
import type { Schema } from '../schema/model.ts';
import { argoHasType, typedPassBlockers } from '../schema/typed-pass.ts';
import { isInside, type Node, pathOf } from '../schema/walk.ts';
import type { Draft } from './draft.ts';
import type { Rule } from './rule.ts';
import { omitsZero } from './stored-form.ts';

export const zeroValues: Rule = {
  name: 'zero-values',
  description:
    'Drops empty values (false, 0, "", [] and {}) that the cluster does not store and Argo CD shows as differences.',
  reason:
    'The cluster does not store this empty value, and in this object Argo CD shows that as a difference. Behaviour does not change.',
  mattersIn: ({ path }) => (path.join('.') === 'metadata.annotations' ? [] : PREDICTING_MODES),
  apply(draft) {
    const hasType = argoHasType(draft.object, draft.surroundings.catalog);
    const omitted: Node[] = [];
    for (const node of draft.blanks()) {
      if (isOmitted(node, draft)) omitted.push(node);
      else if (hasType && typedPassKeeps(node)) draft.remove(pathOf(node));
    }
    if (omitted.length === 0) return;

    // Where dropping its blockers is enough for the typed pass to run, the other zero values stay watched.
    const blockers = typedPassBlockers(draft.object, draft.surroundings.catalog);
    const willBeTyped = hasType && blockers.every((node) => isOmitted(node, draft));
    for (const node of willBeTyped ? blockers : omitted) draft.remove(pathOf(node));
  },
};

function isOmitted(node: Node, draft: Draft): boolean {
  const { schema, value } = node;
  if (!schema || !omitsZero(schema) || !isZeroOf(schema, value)) return false;
  return schema.type !== 'map' || !othersWriteInto(node, draft);
}

/** A zero of the wrong type is a mistake, and stays visible. */
function isZeroOf({ type }: Schema, value: Value): boolean {
  if (type === 'string' || type === 'bytes') return value === '';
  if (type === 'integer') return value === 0;
  if (type === 'boolean') return value === false;
  if (typeof value !== 'object' || !isZero(value)) return false;
  return Array.isArray(value) ? type === 'list' : type === 'map' || type === 'struct';
}

/** Once an empty map leaves last-applied, the next sync deletes all that others have put in it. */
function othersWriteInto({ parent }: Node, { object }: Draft): boolean {
  const isPodMetadata = parent.key === 'metadata' && parent.parent?.schema.name === 'PodTemplateSpec';
  return isPodMetadata || ['Secret', 'ConfigMap'].includes(groupKindOf(object));
}

/** Empty values that Go's types keep, but that are gone once the server has stored the object. */
function typedPassKeeps(node: Node): boolean {
  const { schema, key, value, parent } = node;
  if (!schema || !isZeroOf(schema, value)) return false;
  if (isInside(node, (ancestor) => ancestor.schema.atomic)) return false;
  if (key === 'dataSource') return parent.parent?.schema.name === 'PersistentVolumeClaim';
  // Such a list comes back as null. Argo CD allows for that only in a role's rules.
  return (
    schema.type === 'list' &&
    !schema.omitEmpty &&
    parent.schema.type === 'struct' &&
    schema.items?.name !== 'PolicyRule'
  );
}
