import type { DiffMode } from '../argocd/diff-mode.ts';
import { childAt, type Path } from '../manifest/path.ts';
import { type Fields, isEqual, isFields, isZero, type Value } from '../manifest/value.ts';
import { omitsZero } from '../rules/stored-form.ts';
import { childSchema, type Schema } from '../schema/model.ts';
import { canonicalQuantity } from '../schema/quantity.ts';
import { isMerged, NO_ITEM, pairItems } from './pairing.ts';
import { isAllocated, isDefaulted, isDefaultedByArgoCd } from './server-defaults.ts';

/** One field of an object: in Git, in the cluster, and as last applied. */
export interface Place {
  readonly desired: Value | undefined;
  readonly live: Value | undefined;
  /** What the last sync applied. After server-side apply only ownership is known: `true` means all of this value. */
  readonly applied: Value | undefined;
  readonly schema: Schema | undefined;
  /** The two paths differ where a list is in another order. */
  readonly desiredPath: Path;
  readonly livePath: Path;
  /** Inside a list or a map that a sync overwrites instead of merging. */
  readonly isReplaced?: boolean;
}

export interface Mismatch extends Place {
  /**
   * `changed`: Git has a different value. `order`: Git has the items in a different order. `left`: the last sync
   * applied it, and it is no longer in Git. `added`: only the live object has it, inside a value that a sync
   * overwrites.
   */
  readonly cause: 'changed' | 'order' | 'left' | 'added';
  /** Argo CD does not show it. */
  readonly isHidden?: boolean;
}

/** How Argo CD compares one object. */
export interface Comparison {
  readonly mode: DiffMode;
  /** Argo CD has a Go type for the kind. */
  readonly hasType: boolean;
  /** Argo CD also knows every field of the object, so it drops empty values and normalizes quantities first. */
  readonly argoNormalizes: boolean;
  /** Whether anyone but Argo CD owns something at this live path. Server-side apply leaves that in place. */
  isShared(path: Path): boolean;
}

/** Where a sync would change the live value, by Argo CD's prediction in this mode. */
export function mismatchesAt(place: Place, how: Comparison): Mismatch[] {
  const { desired, live, applied, schema } = place;
  if (isEqual(desired, live)) return [];
  const inside = { ...place, isReplaced: place.isReplaced || isOverwrittenBySync(place, how) };
  if (isFields(desired) && isFields(live)) return inFields(desired, live, inside, how);
  if (!Array.isArray(desired) || !Array.isArray(live)) return isOnlyReformatted(place, how) ? [] : [changed(place)];
  if (isMerged(schema) && !inside.isReplaced) {
    return inItems(desired, live, Array.isArray(applied) ? applied : [], { ...place, schema }, how);
  }
  // Item by item, a shifted or sorted list would differ everywhere.
  if (desired.length !== live.length) return [changed(place)];
  const found = desired.flatMap((_, index) => mismatchesAt(childOf(inside, index), how));
  return found.length > 0 && !live.every(isFields) ? [changed(place)] : found;
}

function isOverwrittenBySync({ desired, applied, schema }: Place, { mode, hasType }: Comparison): boolean {
  if (!Array.isArray(desired)) return mode !== 'client-side' && schema?.atomic === true;
  // Without a Go type, client-side apply merges no list.
  if (mode === 'client-side') return !hasType || !isMerged(schema);
  return schema?.type === 'list' ? schema.atomic : applied === true;
}

function changed(place: Place, isHidden = false): Mismatch {
  return { ...place, cause: 'changed', isHidden };
}

function childOf(place: Place, key: string | number): Place {
  return {
    desired: childAt(place.desired, key),
    live: childAt(place.live, key),
    applied: childAt(place.applied, key),
    schema: childSchema(place.schema, key),
    desiredPath: [...place.desiredPath, key],
    livePath: [...place.livePath, key],
    isReplaced: place.isReplaced,
  };
}

function inFields(desired: Fields, live: Fields, holder: Place, how: Comparison): Mismatch[] {
  return [...new Set([...Object.keys(live), ...Object.keys(desired)])].flatMap((key) => {
    const field = childOf(holder, key);
    if (field.desired === undefined) return whenUnstated(field, key, holder.schema, how);
    if (field.desired === null) return whenNull(field, key, holder.schema, how);
    // The server also adds defaults to a map that Git sets in part, such as a LimitRange's `default`.
    if (field.schema?.type === 'map' && isDefaulted(holder.schema, key)) {
      return mismatchesAt({ ...field, isReplaced: false }, how);
    }
    // Argo CD and others add to the object's own labels and annotations.
    const isLabelsOrAnnotations = isEqual([...holder.livePath], ['metadata']) && isFields(field.live);
    const isGoZero =
      !isLabelsOrAnnotations && isZero(field.desired) && holder.schema?.name && field.schema && !field.schema.pointer;
    return isGoZero ? whenZero(field, key, holder.schema, how) : mismatchesAt(field, how);
  });
}

function whenNull(field: Place, key: string, holder: Schema | undefined, how: Comparison): Mismatch[] {
  const { live, schema, isReplaced } = field;
  const { mode, hasType, argoNormalizes } = how;
  // In a built-in map Argo CD reads a null as an empty string.
  if (argoNormalizes && holder?.type === 'map') return live === '' ? [] : [changed(field)];
  if (live === null) return [];
  if (!hasType && mode !== 'server-side-diff') {
    // A merge patch leaves out nulls, except inside a list.
    if (isReplaced || mode === 'server-side-apply') return [changed(field)];
    return isEmpty(live) || schema?.default !== undefined ? [] : [changed(field, true)];
  }
  if (isEmpty(live) || schema?.default !== undefined || isDefaulted(holder, key)) return [];
  return argoNormalizes ? whenDropped(field, key, holder, how) : [changed(field)];
}

function whenZero(field: Place, key: string, holder: Schema | undefined, how: Comparison): Mismatch[] {
  const { live, schema, isReplaced } = field;
  const isOmitted = schema !== undefined && omitsZero(schema);
  if (live == null) {
    if (how.mode === 'server-side-diff') return [];
    if (!how.argoNormalizes) return [changed(field)];
    // The cluster returns such an empty list as null. Argo CD treats the two as equal only in a role's rules.
    const staysEmpty = schema?.type === 'list' && !isOmitted && !isReplaced && schema.items?.name !== 'PolicyRule';
    return staysEmpty ? [changed(field)] : [];
  }
  if (isDefaulted(holder, key)) return [];
  return how.argoNormalizes && isOmitted && !isEmpty(live)
    ? whenDropped(field, key, holder, how)
    : mismatchesAt(field, how);
}

/** Argo CD drops the empty value from the desired object, so it acts as if the field were removed from Git. */
function whenDropped(field: Place, key: string, holder: Schema | undefined, how: Comparison): Mismatch[] {
  if (how.mode === 'server-side-diff' && isAllocated(holder, key)) return [];
  if (field.isReplaced) return [changed(field)];
  const isRemoved = how.mode === 'client-side' ? field.applied !== undefined : isOwnedOnlyByArgoCd(field, how);
  if (isRemoved) return [changed(field)];
  // A `false` in Git is intended, so report another live value. A null or an empty map is there for others to fill.
  return field.desired === null || isFields(field.desired) ? [] : [changed(field, true)];
}

function isOwnedOnlyByArgoCd({ applied, livePath }: Place, how: Comparison): boolean {
  return applied != null && !how.isShared(livePath);
}

function whenUnstated(field: Place, key: string, holder: Schema | undefined, how: Comparison): Mismatch[] {
  const { live, applied, schema, isReplaced } = field;
  const { mode, hasType } = how;
  if (live === undefined) return [];
  if (isReplaced && isAdded(field, key, holder, how)) return [{ ...field, cause: 'added' }];
  if (applied === undefined || (applied === null && !hasType)) return [];
  const isAlwaysStored = holder?.name !== undefined && !schema?.pointer && isEmpty(live);
  const wasEmpty = applied === null || isZero(applied);
  if (isAlwaysStored || (wasEmpty && isDefaulted(holder, key))) return [];
  if (mode === 'server-side-diff' && isAllocated(holder, key)) return [];
  const getsDefault = (hasType || mode === 'server-side-diff') && isEqual(schema?.default, live);
  if (getsDefault) return [];
  if (mode === 'client-side' || isOwnedOnlyByArgoCd(field, how)) return [{ ...field, cause: 'left' }];
  // What others own in a map stays, and the rest of it goes.
  return isFields(live) && isFields(applied) ? inFields({}, live, field, how) : [];
}

/** Whether Argo CD reports a live field that Git lacks, inside a value that a sync overwrites. */
function isAdded({ live, schema }: Place, key: string, holder: Schema | undefined, how: Comparison): boolean {
  if (how.mode === 'client-side') {
    return how.hasType && schema !== undefined && !isEmpty(live) && !isDefaulted(holder, key);
  }
  if (how.mode === 'server-side-apply') return !how.hasType || !(isEmpty(live) || isDefaultedByArgoCd(holder, key));
  return holder?.name ? !isEmpty(live) && !isDefaulted(holder, key) : schema?.default === undefined;
}

function inItems(
  desired: Value[],
  live: Value[],
  applied: Value[],
  list: Place & { schema: Schema },
  how: Comparison,
): Mismatch[] {
  const { schema } = list;
  const [inDesired, inApplied] = [pairItems(live, desired, schema), pairItems(live, applied, schema)];
  const itemAt = (inGit: number, inCluster: number): Place => ({
    desired: desired[inGit],
    live: live[inCluster],
    applied: withoutKeys(applied[inApplied[inCluster] ?? NO_ITEM], schema),
    schema: schema.items,
    desiredPath: [...list.desiredPath, inGit],
    livePath: [...list.livePath, inCluster],
  });
  const ofLive = live.flatMap((_, index): Mismatch[] => {
    const item = itemAt(inDesired[index] ?? NO_ITEM, index);
    if (item.desired !== undefined) return [...keysLeftToDefault(item, schema, how), ...mismatchesAt(item, how)];
    return item.applied == null ? [] : [{ ...item, cause: 'left' }];
  });
  const paired = inDesired.filter((index) => index !== undefined);
  const isPaired = new Set(paired);
  const absent = [...desired.keys()].filter((index) => !isPaired.has(index));
  const isReordered = paired.some((index, at) => index < (paired[at - 1] ?? 0));
  return [
    ...ofLive,
    ...absent.map((index) => changed(itemAt(index, NO_ITEM))),
    ...(isReordered ? [{ ...list, cause: 'order' } as const] : []),
  ];
}

/** Argo CD does not apply a CRD's defaults, so it takes an item without one of its keys for another item. */
function keysLeftToDefault(item: Place, { keys = [] }: Schema, { mode, hasType }: Comparison): Mismatch[] {
  if (mode !== 'server-side-apply' || hasType) return [];
  return keys
    .map((key) => childOf(item, key))
    .filter(({ desired, live }) => desired === undefined && live !== undefined)
    .map((field) => ({ ...field, cause: 'added' }));
}

/** Drops the fields that identify a list item. If Git leaves one to its default, that is not a removed field. */
function withoutKeys(item: Value | undefined, { keys = [] }: Schema): Value | undefined {
  return isFields(item) ? Object.fromEntries(Object.entries(item).filter(([key]) => !keys.includes(key))) : item;
}

/** Whether the live value is just the desired one, as the server reformats it. */
function isOnlyReformatted({ desired = null, live, schema }: Place, { argoNormalizes, mode }: Comparison): boolean {
  if ((!argoNormalizes && mode !== 'server-side-diff') || typeof live !== 'string') return false;
  if (schema?.type === 'quantity') return canonicalQuantity(desired, schema.milli) === live;
  return schema?.type === 'bytes' && typeof desired === 'string' && desired.replace(/[\r\n]/g, '') === live;
}

/** Nothing, a zero value, or a struct of those, as Go writes one that is not set. */
export function isEmpty(value: Value | undefined): boolean {
  return value == null || isZero(value) || (isFields(value) && Object.values(value).every(isEmpty));
}
