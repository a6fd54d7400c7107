import { type Location, UnflapError } from '../support/errors.ts';
import { limits } from '../support/limits.ts';
import { isFields, type Value } from './value.ts';

/** Refuses an object with more values than a cluster would store. A List may hold any number of smaller ones. */
export function checkObjectSizes(value: Value, origin: Location): void {
  if (!isFields(value) || typeof value.kind !== 'string' || Array.isArray(value.items)) {
    for (const child of childrenOf(value)) checkObjectSizes(child, origin);
  } else if (countValues(value) > limits.objectValues) {
    const limit = limits.objectValues.toLocaleString('en');
    throw new UnflapError('limit', `this ${value.kind} has more than the limit of ${limit} values`, origin);
  }
}

function countValues(value: Value): number {
  return childrenOf(value).reduce((count: number, child) => count + countValues(child), 1);
}

function childrenOf(value: Value): Value[] {
  return Array.isArray(value) ? value : isFields(value) ? Object.values(value) : [];
}
