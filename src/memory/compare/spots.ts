import { formatId, identify } from '../../manifest/identity.ts';
import { childAt, formatPath, type Path, stringAt, valueAt } from '../../manifest/path.ts';
import { isEqual, isFields, type KubeObject, type Manifest, setField, type Value } from '../../manifest/value.ts';
import { groupBy } from '../../support/group-by.ts';
import { isReordering } from './text.ts';

/** A field in which two renders of the same inputs differ. */
export interface Spot {
  readonly manifest: Manifest;
  readonly path: Path;
  readonly fresh: Value;
  /** What the other render has there. */
  readonly twin: Value;
}

export interface Field {
  readonly manifest: Manifest;
  readonly path: Path;
  readonly value: Value;
}

export function findSpots(manifests: readonly Manifest[], twins: readonly Manifest[]): Spot[] {
  return [...pairObjects(manifests, twins)].flatMap(([manifest, other]) => {
    const compare = (fresh: Value, twin: Value, path: Path): Spot[] => {
      if (isEqual(fresh, twin)) return [];
      const children = pairChildren(fresh, twin);
      if (!children || (Array.isArray(fresh) && isReordering(fresh, twin))) return [{ manifest, path, fresh, twin }];
      return children.flatMap(([key, child, twinChild]) => compare(child, twinChild, [...path, key]));
    };
    return compare(manifest.object, other.object, []);
  });
}

/** Undefined unless both are maps, or lists of maps, and each child has its match. */
function pairChildren(left: Value, right: Value): [string | number, Value, Value][] | undefined {
  const keys = keysOf(left);
  if (keys.length === 0 || keys.length !== keysOf(right).length) return undefined;
  const pairs: [string | number, Value, Value][] = [];
  for (const key of keys) {
    const [child, match] = [childAt(left, key), childAt(right, matchingKey(left, key, right))];
    if (child === undefined || match === undefined) return undefined;
    pairs.push([key, child, match]);
  }
  return pairs;
}

function keysOf(value: Value): (string | number)[] {
  if (Array.isArray(value)) return value.every(isFields) ? [...value.keys()] : [];
  return isFields(value) ? Object.keys(value) : [];
}

/** List items match by name. One whose name is not there matches by place, if the lists are as long. */
export function matchingKey(
  parent: Value | undefined,
  key: string | number,
  other: Value | undefined,
): string | number {
  if (typeof key === 'string' || !Array.isArray(parent) || !Array.isArray(other)) return key;
  const nameOf = (item: Value | undefined): string | undefined => stringAt(item, ['name']);
  const [name, nameThere] = [nameOf(parent[key]), nameOf(other[key])];
  if (name === undefined) return parent.length === other.length ? key : -1;
  if (name === nameThere) return key;
  const found = other.findIndex((item) => nameOf(item) === name);
  const isRenamed =
    found === -1 && parent.length === other.length && !parent.some((item) => nameOf(item) === nameThere);
  return isRenamed ? key : found;
}

/** By identity, and then by template and kind: a name can be random, or hold the release's name. */
export function pairObjects(manifests: readonly Manifest[], others: readonly Manifest[]): Map<Manifest, Manifest> {
  const byIdentity = ({ object }: Manifest): string => JSON.stringify(identify(object));
  const byTemplate = ({ object, origin }: Manifest): string => `${origin.file} ${object.kind}`;
  const pairs = new Map<Manifest, Manifest>();
  for (const keyOf of [byIdentity, byTemplate]) {
    const taken = new Set(pairs.values());
    const candidates = groupBy(
      others.filter((other) => !taken.has(other)),
      keyOf,
    );
    const unpaired = manifests.filter((manifest) => !pairs.has(manifest));
    for (const [key, group] of groupBy(unpaired, keyOf)) {
      const matches = candidates.get(key);
      if (matches?.length !== group.length) continue;
      for (const [index, manifest] of group.entries()) pairs.set(manifest, matches[index] as Manifest);
    }
  }
  return pairs;
}

/** Finds a spot's field in another render, where it is there and not blank. */
export function fieldFinder(
  manifests: readonly Manifest[],
  others: readonly Manifest[],
): (spot: Spot) => Field | undefined {
  const pairs = pairObjects(manifests, others);
  return (spot) => {
    const manifest = pairs.get(spot.manifest);
    let own: Value | undefined = spot.manifest.object;
    let value = manifest?.object as Value | undefined;
    const path = spot.path.map((key) => {
      const match = matchingKey(own, key, value);
      [own, value] = [childAt(own, key), childAt(value, match)];
      return match;
    });
    return manifest && value != null && value !== '' ? { manifest, path, value } : undefined;
  };
}

/** A copy of the render with these values in their spots. */
export function withValues(manifests: readonly Manifest[], values: ReadonlyMap<Spot, Value>): Manifest[] {
  const copies = new Map<Manifest, { object: KubeObject }>();
  for (const [{ manifest, path }, value] of values) {
    const copy = copies.get(manifest) ?? { object: structuredClone(manifest.object) };
    copies.set(manifest, copy);
    const steps = ['object', ...path];
    const [parent, key] = [valueAt(copy, steps.slice(0, -1)), steps.at(-1)];
    if (Array.isArray(parent)) parent[Number(key)] = value;
    else if (isFields(parent)) setField(parent, String(key), value);
  }
  return manifests.map((manifest) => ({ ...manifest, ...copies.get(manifest) }));
}

/** For people: `Secret shop/db data.password`. */
export function formatField({ manifest, path }: Pick<Field, 'manifest' | 'path'>): string {
  return `${formatId(identify(manifest.object))} ${formatPath(path)}`;
}

/** What charts put on a pod template so that a new configuration restarts the pods. */
export function isChecksum(path: Path, value: Value): boolean {
  const isMetadata = path.at(-2) === 'annotations' || path.at(-2) === 'labels';
  return isMetadata && /template|checksum|hash/i.test(path.join()) && /^[\da-f]{8,}$/.test(String(value));
}
