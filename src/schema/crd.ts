import { childAt, listAt, stringAt, valueAt } from '../manifest/path.ts';
import { type Fields, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import { once } from '../support/cached.ts';
import { ALL_RELEASES, defineSchema, type KindSchema, OPAQUE, type Schema } from './model.ts';

export function isCrd({ apiVersion, kind }: KubeObject): boolean {
  return kind === 'CustomResourceDefinition' && apiVersion === 'apiextensions.k8s.io/v1';
}

/** What a CRD says about one version of its kind. */
export interface Definition {
  readonly openApi: Value | undefined;
  readonly namespaced: boolean | undefined;
  readonly hasStatus: boolean;
}

/** A CRD's versions by `group/version/Kind`. */
export function definitionsIn(crd: KubeObject): [string, Definition][] {
  const [group, kind] = [stringAt(crd, ['spec', 'group']), stringAt(crd, ['spec', 'names', 'kind'])];
  return listAt(crd, ['spec', 'versions']).map((version) => [
    `${group}/${stringAt(version, ['name'])}/${kind}`,
    {
      openApi: valueAt(version, ['schema', 'openAPIV3Schema']),
      namespaced: stringAt(crd, ['spec', 'scope']) === 'Namespaced',
      hasStatus: isFields(valueAt(version, ['subresources', 'status'])),
    },
  ]);
}

export function customKind(source: KindSchema['source'], definition: Definition, metadata: Schema): KindSchema {
  // A bundled schema may be of another release or channel than the cluster's, which then has more fields.
  const body = fromOpenApi(definition.openApi, source === 'bundled');
  const schema = defineSchema({
    type: 'struct',
    open: body.open || body.type !== 'struct',
    fields: resourceFields(body.fields, metadata),
  });
  return { source, schema, namespaced: definition.namespaced, ignoresStatus: definition.hasStatus, ...ALL_RELEASES };
}

/** Every resource has these three fields, whatever its CRD says of them. */
function resourceFields(declared: Schema['fields'], metadata: Schema): Schema['fields'] {
  const text = defineSchema({ type: 'string' });
  return once(() => new Map([...declared(), ['apiVersion', text], ['kind', text], ['metadata', metadata]]));
}

function fromOpenApi(node: Value | undefined, isAlwaysOpen: boolean, required = false): Schema {
  if (!isFields(node)) return OPAQUE;
  const facts = { required, nullable: node.nullable === true, default: node.default ?? undefined };
  if (node['x-kubernetes-int-or-string'] === true) return defineSchema({ ...facts, type: 'int-or-string' });
  switch (node.type) {
    case 'array': {
      const listType = node['x-kubernetes-list-type'] ?? 'atomic';
      const keys =
        listType === 'map'
          ? listAt(node, ['x-kubernetes-list-map-keys']).filter((key) => typeof key === 'string')
          : undefined;
      const items = fromOpenApi(node.items, isAlwaysOpen);
      // Unknown fields are kept in the items of a list that keeps them.
      const open = items.open || node['x-kubernetes-preserve-unknown-fields'] === true;
      return defineSchema({ ...facts, type: 'list', items: { ...items, open }, keys, atomic: listType === 'atomic' });
    }
    case 'object':
      return defineSchema({ ...facts, ...objectFacts(node, isAlwaysOpen) });
    case 'string':
    case 'integer':
    case 'number':
    case 'boolean':
      return defineSchema({ ...facts, type: node.type });
    default:
      return defineSchema(facts);
  }
}

function objectFacts(node: Fields, isAlwaysOpen: boolean): Partial<Schema> {
  const atomic = node['x-kubernetes-map-type'] === 'atomic';
  if (isFields(node.additionalProperties)) {
    return { type: 'map', atomic, items: fromOpenApi(node.additionalProperties, isAlwaysOpen) };
  }
  const declared = once(() => {
    const required = new Set(listAt(node, ['required']));
    const properties = Object.entries(isFields(node.properties) ? node.properties : {});
    return new Map(properties.map(([name, child]) => [name, fromOpenApi(child, isAlwaysOpen, required.has(name))]));
  });
  return {
    type: 'struct',
    atomic,
    open: isAlwaysOpen || node['x-kubernetes-preserve-unknown-fields'] === true || node.additionalProperties === true,
    fields: node['x-kubernetes-embedded-resource'] === true ? resourceFields(declared, OPAQUE) : declared,
  };
}

const KEYWORDS_READ = /^(?:type|default|nullable|required|x-kubernetes-(?!validations).*)$/;

/** An OpenAPI schema without what this file does not read, such as descriptions and validation. */
export function compactOpenApi(node: Value | undefined): Value {
  if (!isFields(node)) return node ?? null;
  const compact = Object.fromEntries(Object.entries(node).filter(([keyword]) => KEYWORDS_READ.test(keyword)));
  for (const keyword of ['items', 'additionalProperties']) {
    if (childAt(node, keyword) !== undefined) compact[keyword] = compactOpenApi(node[keyword]);
  }
  if (isFields(node.properties)) {
    const properties = Object.entries(node.properties).map(([name, child]) => [name, compactOpenApi(child)]);
    compact.properties = Object.fromEntries(properties);
  }
  return compact;
}
