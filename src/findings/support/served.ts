import { groupOf } from '../../manifest/identity.ts';
import type { KubeObject } from '../../manifest/value.ts';
import type { Evaluation } from '../../rules/evaluation.ts';
import { builtInKindNames } from '../../schema/table.ts';
import { cached, once } from '../../support/cached.ts';

const builtInGroups = once(() => new Set(builtInKindNames().map((name) => name.split('/')[0])));

/** A custom resource's group always has a dot. */
export function isInBuiltInGroup(object: KubeObject): boolean {
  return !groupOf(object).includes('.') || builtInGroups().has(groupOf(object));
}

/** By `group/version`, the kinds that the list names. */
const listedKinds = cached(({ apiVersions = [] }: Evaluation) => {
  const kinds = new Map<string, Set<string>>();
  for (const entry of apiVersions) {
    const [, apiVersion = entry, kind] = /^(.*)\/([A-Z]\w*)$/.exec(entry) ?? [];
    const known = kinds.get(apiVersion) ?? new Set();
    kinds.set(apiVersion, kind ? known.add(kind) : known);
  }
  return kinds;
});

/**
 * Whether `--api-versions` has the kind, or `undefined` if it does not say. As in Helm, a list without `v1` and
 * `apps/v1` adds to the built-in APIs instead of replacing them.
 */
export function isListed(application: Evaluation, object: KubeObject): boolean | undefined {
  const listed = listedKinds(application);
  const kinds = listed.get(object.apiVersion);
  if (kinds?.size === 0 || kinds?.has(object.kind)) return true;
  const isWhole = listed.has('v1') || listed.has('apps/v1');
  return isWhole || (listed.size > 0 && !isInBuiltInGroup(object)) ? false : undefined;
}
