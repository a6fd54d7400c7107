import { PREDICTING_MODES } from '../argocd/diff-mode.ts';
import { groupKindOf } from '../manifest/identity.ts';
import { isZero, type Value } from '../manifest/value.ts';
import { argoHasType, fieldsUnknownToArgoCd } from '../schema/argo-cd-types.ts';
import type { Schema } from '../schema/model.ts';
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
    for (const node of draft.emptyValues()) {
      if (isOmitted(node, draft)) omitted.push(node);
      else if (hasType && isKeptByArgoCd(node)) draft.remove(pathOf(node));
    }
    if (omitted.length === 0) return;

    // If every field that Argo CD does not know is empty, drop only those. Argo CD then normalizes the other zero
    // values itself, and still reports drift in them.
    const unknownFields = fieldsUnknownToArgoCd(draft.object, draft.surroundings.catalog);
    const argoWillNormalize = hasType && unknownFields.every((node) => isOmitted(node, draft));
    for (const node of argoWillNormalize ? unknownFields : omitted) draft.remove(pathOf(node));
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

/** If we drop an empty map that was applied before, the next sync deletes whatever others have put in it. */
function othersWriteInto({ parent }: Node, { object }: Draft): boolean {
  const isPodMetadata = parent.key === 'metadata' && parent.parent?.schema.name === 'PodTemplateSpec';
  return isPodMetadata || ['Secret', 'ConfigMap'].includes(groupKindOf(object));
}

/** Empty values that Argo CD's normalization keeps, although the cluster does not store them. */
function isKeptByArgoCd(node: Node): boolean {
  const { schema, key, value, parent } = node;
  if (!schema || !isZeroOf(schema, value)) return false;
  if (isInside(node, (ancestor) => ancestor.schema.atomic)) return false;
  if (key === 'dataSource') return parent.parent?.schema.name === 'PersistentVolumeClaim';
  // The cluster returns such an empty list as null. Argo CD treats the two as equal only in a role's rules.
  return (
    schema.type === 'list' &&
    !schema.omitEmpty &&
    parent.schema.type === 'struct' &&
    schema.items?.name !== 'PolicyRule'
  );
}
