import { childAt } from '../../manifest/path.ts';
import { isEqual, isFields, type KubeObject, type Manifest, type Value } from '../../manifest/value.ts';
import { matchingKey, pairObjects } from './spots.ts';
import { essenceOf, type Ignored } from './text.ts';

/** The render, written as `last` wrote it wherever the two differ only in what is ignored. */
export function steady(manifests: readonly Manifest[], last: readonly Manifest[], ignored: Ignored): Manifest[] {
  function choose(value: Value, old: Value | undefined): Value {
    if (old === undefined) return value;
    if (isEqual(value, old)) return old;
    if (!ignored.order && !ignored.clock) return value;
    if (essenceOf(value, ignored) === essenceOf(old, ignored)) return old;
    if (Array.isArray(value))
      return value.map((item, index) => choose(item, childAt(old, matchingKey(value, index, old))));
    if (!isFields(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, choose(item, childAt(old, key))]));
  }

  const pairs = pairObjects(manifests, last);
  const places = new Map<Manifest | undefined, number>(last.map((manifest, index) => [manifest, index]));
  const placeOf = (manifest: Manifest): number => places.get(pairs.get(manifest)) ?? 0;
  const isSameSet = pairs.size === manifests.length;
  return (isSameSet ? manifests.toSorted((a, b) => placeOf(a) - placeOf(b)) : manifests).map((manifest) => ({
    ...manifest,
    object: choose(manifest.object, pairs.get(manifest)?.object) as KubeObject,
  }));
}
