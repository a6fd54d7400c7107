import { isFields, type Value } from '../../manifest/value.ts';
import { hasScheme } from '../../support/url.ts';

/** The URL that Helm gives a chart's schema. */
const OWN_URL = 'file:///values.schema.json';
const REFERENCE_KEYS = new Set(['$ref', '$dynamicRef', '$recursiveRef']);
const NEEDS_NO_LOADING = /^(?:$|#|urn:|https?:\/\/json-schema\.org\/)/;
const DRAFT = /^https?:\/\/json-schema\.org\/(?:draft-0([467])\/|draft\/(2019|2020)-\d\d\/)?schema#?$/;

/** The keywords that hold schemas in every draft: as their value or list, and as the values of their map. */
const HOLDS_SCHEMAS = new Set(['allOf', 'anyOf', 'oneOf', 'not', 'items', 'additionalProperties']);
const MAPS_SCHEMAS = new Set(['definitions', 'properties', 'patternProperties']);

interface Node {
  readonly value: Value;
  /** What a relative reference starts from. Undefined where Helm's validators could disagree. */
  readonly base: string | undefined;
  readonly role: 'schema' | 'map' | 'data';
}

/**
 * The documents that Helm could load for a values schema. A reference to an `$id` in the schema itself loads none.
 * An `$id` counts only where every release of Helm is sure to see it, or it could hide a reference to a file.
 */
export function externalReferences(schema: Value): Set<string> {
  const draft = draftOf(schema);
  const own = new Set([OWN_URL]);
  const [references, metaSchemas]: [string[], string[]] = [[], []];
  const pending: Node[] = [{ value: schema, base: OWN_URL, role: draft ? 'schema' : 'data' }];

  for (const node of pending) {
    const { value } = node;
    if (Array.isArray(value)) for (const item of value) pending.push({ ...node, value: item });
    if (!isFields(value)) continue;
    let { base, role } = node;
    if (value !== schema && typeof value.$schema === 'string' && draftOf(value) !== draft) role = 'data';
    const [id, otherId] = draft === 4 ? [value.id, value.$id] : [value.$id, value.id];
    if ([id, otherId].some((text) => typeof text === 'string' && /^[^#]/.test(text))) {
      const counts = role === 'schema' && otherId === undefined && (draft >= 2019 || !('$ref' in value));
      base = counts ? resolve(String(id), base) : undefined;
      if (base) own.add(base);
    }
    for (const [key, child] of Object.entries(value)) {
      if (typeof child !== 'string') pending.push({ value: child, base, role: roleOf(key, role, draft) });
      else if (NEEDS_NO_LOADING.test(child)) continue;
      else if (key === '$schema') metaSchemas.push(child);
      else if (REFERENCE_KEYS.has(key)) references.push(resolve(child, base) ?? child);
    }
  }
  return new Set([...references.filter((url) => !own.has(url)), ...metaSchemas]);
}

/** 0 for a meta-schema of the chart's own choice. */
function draftOf(schema: Value): number {
  const url = isFields(schema) ? schema.$schema : undefined;
  if (url === undefined) return 2020;
  const match = DRAFT.exec(String(url));
  return match ? Number(match[1] ?? match[2] ?? 2020) : 0;
}

function roleOf(key: string, parent: Node['role'], draft: number): Node['role'] {
  if (parent !== 'schema') return parent === 'map' ? 'schema' : 'data';
  if (MAPS_SCHEMAS.has(key) || (key === '$defs' && draft >= 2019)) return 'map';
  return HOLDS_SCHEMAS.has(key) ? 'schema' : 'data';
}

/** The URL without its fragment. Only plain text is resolved, which Go's URL parser reads as JavaScript's does. */
function resolve(reference: string, base: string | undefined): string | undefined {
  const text = reference.replace(/#.*/s, '');
  if (hasScheme(text)) return text;
  const isPlainBase = base && /^(?:https?:\/\/[\w.:-]+|file:\/\/)(?:\/[\w.~-]+)*\/?$/.test(base) && URL.canParse(base);
  if (!isPlainBase || new URL(base).href !== base || !/^\/?[\w.~-]+(?:\/[\w.~-]+)*\/?$/.test(text)) return undefined;
  return new URL(text, base).href;
}
