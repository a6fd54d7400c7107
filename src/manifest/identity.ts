import { stringAt } from './path.ts';
import type { KubeObject } from './value.ts';

export interface ObjectId {
  /** Empty for the core group. */
  readonly group: string;
  readonly kind: string;
  readonly namespace?: string;
  /** The `generateName` of an object that has no name. */
  readonly name: string;
}

export function groupOf({ apiVersion }: KubeObject): string {
  return apiVersion.slice(0, Math.max(0, apiVersion.indexOf('/')));
}

/** As kubectl spells it: `Deployment.apps`, or `Service` in the core group. */
export function groupKindOf(object: KubeObject): string {
  const group = groupOf(object);
  return group ? `${object.kind}.${group}` : object.kind;
}

export function identify(object: KubeObject): ObjectId {
  const namespace = stringAt(object, ['metadata', 'namespace']);
  const name = stringAt(object, ['metadata', 'name']) || stringAt(object, ['metadata', 'generateName']) || '';
  return { group: groupOf(object), kind: object.kind, ...(namespace && { namespace }), name };
}

/** For people: `Deployment shop/web`. */
export function formatId({ kind, namespace, name }: ObjectId): string {
  return `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
}

export function annotation(object: KubeObject, key: string): string | undefined {
  return stringAt(object, ['metadata', 'annotations', key]);
}
