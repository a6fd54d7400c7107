import { groupOf } from '../manifest/identity.ts';
import type { KubeObject } from '../manifest/value.ts';
import type { Catalog } from './catalog.ts';
import { existsIn } from './model.ts';
import { type Node, walk } from './walk.ts';

// Before diffing, Argo CD decodes an object into its Go type, which drops zero values and rewrites
// quantities. That typed pass needs a type for the kind, and is skipped whole at one unknown field.

const GROUPS_OUTSIDE_CLIENT_GO = ['apiextensions.k8s.io', 'apiregistration.k8s.io'];

export function argoHasType(object: KubeObject, catalog: Catalog): boolean {
  const { source, since } = catalog.kindOf(object);
  return source === 'built-in' && since <= catalog.argoMinor && !GROUPS_OUTSIDE_CLIENT_GO.includes(groupOf(object));
}

/** The fields that turn the typed pass off, in an object whose kind Argo CD has a type for. */
export function typedPassBlockers(object: KubeObject, catalog: Catalog): Node[] {
  const blockers: Node[] = [];
  if (!argoHasType(object, catalog)) return blockers;
  walk({ value: object, schema: catalog.kindOf(object).schema }, (node) => {
    const schema = node.schema ?? fieldInAnyCase(node);
    if (schema && existsIn(schema, catalog.argoMinor)) return true;
    blockers.push(node);
    return false;
  });
  return blockers;
}

/** Go's decoder, unlike the API server's, takes `hostnetwork` for `hostNetwork`. */
function fieldInAnyCase({ key, parent }: Node): Node['schema'] {
  const name = String(key).toLowerCase();
  return [...parent.schema.fields()].find(([field]) => field.toLowerCase() === name)?.[1];
}
