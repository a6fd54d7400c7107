import { childAt, type Path } from '../manifest/path.ts';
import { type Fields, isFields, isZero, type Value } from '../manifest/value.ts';
import { existsIn, type Schema } from '../schema/model.ts';
import { isInside, type Node, type ParentNode, pathOf } from '../schema/walk.ts';
import type { Draft } from './draft.ts';
import type { Rule } from './rule.ts';
import { isClaimTemplate, omitsZero, storedWhenUnset } from './stored-form.ts';

export const atomicDefaults: Rule = {
  name: 'atomic-defaults',
  description: 'Writes the defaults that Argo CD would otherwise show as differences under server-side apply.',
  reason:
    'The cluster adds this default, or leaves out this empty value. Server-side apply compares the whole list or map, so Argo CD sees a difference unless Git does the same. Behaviour does not change.',
  mattersIn: () => ['server-side-apply'],
  apply(draft) {
    const visit = draft.kind.source === 'built-in' ? completeBuiltIn : completeCustom;
    draft.walk((node) => visit(draft, node));
  },
};

/** What the server sets in a claim template, by struct. */
const CLAIM_DEFAULTS: Record<string, Fields> = {
  PersistentVolumeClaim: { apiVersion: 'v1', kind: 'PersistentVolumeClaim' },
  PersistentVolumeClaimSpec: { volumeMode: 'Filesystem' },
  PersistentVolumeClaimStatus: { phase: 'Pending' },
};

/** Argo CD predicts most built-in defaults itself. This writes the ones that it misses. */
function completeBuiltIn(draft: Draft, node: Node): boolean {
  const { schema, value } = node;
  if (!schema || !isFields(value)) return true;
  if (schema.name === 'CustomResourceDefinitionVersion') {
    for (const key of ['served', 'storage']) draft.set([...pathOf(node), key], value[key] ?? false);
    return false;
  }
  if (schema.name !== 'ResourceFieldSelector' && !isClaimTemplate(node)) return true;
  writeServerDefaults(draft, pathOf(node), value, schema);
  return false;
}

function writeServerDefaults(draft: Draft, path: Path, struct: Fields, schema: Schema): void {
  const defaults = CLAIM_DEFAULTS[schema.name ?? ''] ?? {};
  for (const [key, field] of schema.fields()) {
    if (!existsIn(field, draft.surroundings.catalog.kubeMinor)) continue;
    const stated = struct[key] ?? null;
    const isUnset = stated === null || (omitsZero(field) && isZero(stated));
    const stored = isUnset ? (defaults[key] ?? storedWhenUnset(field)) : stated;
    if (stored === undefined) draft.remove([...path, key]);
    // A name that is missing is a mistake, for the server to report.
    else if (stored !== '') draft.set([...path, key], stored);
    if (isFields(stored) && field.type === 'struct') writeServerDefaults(draft, [...path, key], stored, field);
  }
}

function completeCustom(draft: Draft, node: Node): boolean {
  const { schema, value, parent } = node;
  if (!schema || schema.name) return false;
  const isInAtomicValue = schema.atomic || isInside(node, (ancestor) => ancestor.schema.atomic);
  const names = isInAtomicValue ? [...schema.fields().keys()] : (parent.schema.keys ?? []);
  for (const [key, filled] of missingDefaults({ value, schema }, names)) draft.set([...pathOf(node), key], filled);
  return true;
}

/** The defaults that the server would add to a struct, each with the defaults inside it. */
function missingDefaults({ value, schema }: ParentNode, names: Iterable<string>): [string, Value][] {
  if (!isFields(value)) return [];
  return [...names].flatMap((name): [string, Value][] => {
    const field = schema.fields().get(name);
    return field?.default === undefined || childAt(value, name) !== undefined
      ? []
      : [[name, withDefaults(field.default, field)]];
  });
}

function withDefaults(value: Value, schema: Schema): Value {
  if (Array.isArray(value)) return value.map((item) => (schema.items ? withDefaults(item, schema.items) : item));
  if (!isFields(value)) return value;
  const stated = Object.entries(value).map(([key, item]): [string, Value] => {
    const field = schema.fields().get(key) ?? schema.items;
    return [key, field ? withDefaults(item, field) : item];
  });
  return Object.fromEntries([...stated, ...missingDefaults({ value, schema }, schema.fields().keys())]);
}
