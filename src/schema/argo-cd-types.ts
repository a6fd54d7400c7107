import { groupOf } from '../manifest/identity.ts';
import type { KubeObject } from '../manifest/value.ts';
import type { Catalog } from './catalog.ts';
import { existsIn } from './model.ts';
import { type Node, walk } from './walk.ts';

// Before it compares, Argo CD normalizes an object by decoding it into its Go type, which drops zero values and
// rewrites quantities. It skips this if it has no type for the kind, or if the object has even one unknown field.

const GROUPS_OUTSIDE_CLIENT_GO = ['apiextensions.k8s.io', 'apiregistration.k8s.io'];

export function argoHasType(object: KubeObject, catalog: Catalog): boolean {
  const { source, since } = catalog.kindOf(object);
  return source === 'built-in' && since <= catalog.argoMinor && !GROUPS_OUTSIDE_CLIENT_GO.includes(groupOf(object));
}

/** The fields that stop Argo CD from normalizing the object. Empty if it has no type for the kind. */
export function fieldsUnknownToArgoCd(object: KubeObject, catalog: Catalog): Node[] {
  const unknownFields: Node[] = [];
  if (!argoHasType(object, catalog)) return unknownFields;
  walk({ value: object, schema: catalog.kindOf(object).schema }, (node) => {
    const schema = node.schema ?? fieldInAnyCase(node);
    if (schema && existsIn(schema, catalog.argoMinor)) return true;
    unknownFields.push(node);
    return false;
  });
  return unknownFields;
}

/** Go's decoder, unlike the API server's, takes `hostnetwork` for `hostNetwork`. */
function fieldInAnyCase({ key, parent }: Node): Node['schema'] {
  const name = String(key).toLowerCase();
  return [...parent.schema.fields()].find(([field]) => field.toLowerCase() === name)?.[1];
}
