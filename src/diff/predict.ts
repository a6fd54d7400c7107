import { childAt } from '../manifest/path.ts';
import { type Fields, getField, isEqual, isFields, isZero, setField, type Value } from '../manifest/value.ts';
import { omitsZero } from '../rules/stored-form.ts';
import type { Schema } from '../schema/model.ts';
import { childSchema } from '../schema/model.ts';
import { canonicalQuantity } from '../schema/quantity.ts';
import { isMerged, pairItems } from './pairing.ts';
import { isDefaulted } from './server-defaults.ts';

/** One place in an object, in its three forms. */
interface Sides {
  readonly desired: Value | undefined;
  readonly live: Value | undefined;
  /** As the last sync applied it. */
  readonly applied: Value | undefined;
  readonly schema: Schema | undefined;
}

interface Mode {
  /** Argo CD's typed pass runs on this object. */
  readonly isTyped: boolean;
  /** Inside a built-in list that a sync replaces whole, with what others added to its items. */
  readonly isReplaced?: boolean;
}

/**
 * The live value with every difference from Git undone, and nothing else changed. Its lists line up
 * with the live ones: an item that must go leaves a hole, and a missing one comes last.
 */
export function predict(sides: Sides, mode: Mode): Value | undefined {
  const { desired, live, schema } = sides;
  if (isEqual(desired, live)) return live;
  if (isFields(desired) && isFields(live)) return predictFields(desired, live, sides, mode);
  if (!Array.isArray(desired) || !Array.isArray(live)) return isStoredAs(sides, mode) ? live : desired;
  if (isMerged(schema)) return predictItems(desired, live, { ...sides, schema }, mode);
  if (desired.length !== live.length) return desired;

  const inside = { ...mode, isReplaced: mode.isReplaced || schema?.items?.name !== undefined };
  const itemAt = (index: number): Sides => childOf(sides, index);
  return desired.map((_, index) => predict(itemAt(index), inside) as Value);
}

function childOf({ desired, live, applied, schema }: Sides, key: string | number): Sides {
  return {
    desired: childAt(desired, key),
    live: childAt(live, key),
    applied: childAt(applied, key),
    schema: childSchema(schema, key),
  };
}

function predictFields(desired: Fields, live: Fields, sides: Sides, mode: Mode): Fields {
  const predicted: Fields = {};
  for (const key of new Set([...Object.keys(live), ...Object.keys(desired)])) {
    const field = childOf(sides, key);
    const isStated = getField(desired, key) !== undefined;
    const value = (isStated ? predictStated : predictUnstated)(field, key, sides.schema, mode);
    if (value !== undefined) setField(predicted, key, value);
  }
  return predicted;
}

function predictStated(field: Sides, key: string, holder: Schema | undefined, mode: Mode): Value | undefined {
  const { desired = null, live, applied, schema } = field;
  // In a built-in map Argo CD reads a null as an empty string.
  if (desired === null && mode.isTyped && holder?.type === 'map') return live === '' ? live : desired;
  if (desired === null) return isEmpty(live) || schema?.default !== undefined || isDefaulted(holder, key) ? live : null;
  // The server also adds to a map that Git has begun, such as a LimitRange's `default`.
  if (schema?.type === 'map' && isDefaulted(holder, key)) return predict(field, { ...mode, isReplaced: false });
  if (!isZero(desired) || !holder?.name || !schema || schema.pointer) return predict(field, mode);

  if (live == null) return mode.isTyped || isFields(desired) ? live : desired;
  if (isDefaulted(holder, key)) return live;
  // The typed pass drops an empty map or list from Git's side, so Argo CD takes it to have left Git.
  const seemsToHaveLeft = mode.isTyped && omitsZero(schema) && isEqual(applied, desired);
  return seemsToHaveLeft ? desired : predict(field, mode);
}

function predictUnstated(field: Sides, key: string, holder: Schema | undefined, mode: Mode): Value | undefined {
  const { live, applied, schema } = field;
  const isAlwaysStored = holder?.name !== undefined && !schema?.pointer && isEmpty(live);
  const hasLeftGit = applied != null && !isAlwaysStored;
  const isAdded = mode.isReplaced && schema !== undefined && !isEmpty(live) && !isDefaulted(holder, key);
  return hasLeftGit || isAdded ? undefined : live;
}

function predictItems(desired: Value[], live: Value[], sides: Sides & { schema: Schema }, mode: Mode): Value[] {
  const { schema } = sides;
  const applied = Array.isArray(sides.applied) ? sides.applied : [];
  const [inDesired, inApplied] = [pairItems(live, desired, schema), pairItems(live, applied, schema)];
  const kept = live.map((item, index) => {
    const [stated, before] = [desired[inDesired[index] ?? -1], applied[inApplied[index] ?? -1]];
    if (stated === undefined) return before === undefined ? item : undefined;
    return predict(
      { desired: stated, live: item, applied: withoutDefaultKeys(before, schema), schema: schema.items },
      mode,
    );
  });
  const paired = new Set(inDesired);
  return [...(kept as Value[]), ...desired.filter((_, index) => !paired.has(index))];
}

/** A key that is left to its default has not left Git: the item still goes by it. */
function withoutDefaultKeys(item: Value | undefined, { keys = [] }: Schema): Value | undefined {
  return isFields(item) ? Object.fromEntries(Object.entries(item).filter(([key]) => !keys.includes(key))) : item;
}

/** Whether the live value is only the server's spelling of the desired one. */
function isStoredAs({ desired = null, live, schema }: Sides, { isTyped }: Mode): boolean {
  if (!isTyped || typeof live !== 'string') return false;
  if (schema?.type === 'quantity') return canonicalQuantity(desired, schema.milli) === live;
  return schema?.type === 'bytes' && typeof desired === 'string' && desired.replace(/[\r\n]/g, '') === live;
}

/** Nothing, a zero value, or a struct of those, as Go writes one that is not set. */
export function isEmpty(value: Value | undefined): boolean {
  return value == null || isZero(value) || (isFields(value) && Object.values(value).every(isEmpty));
}
