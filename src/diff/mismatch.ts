import { diff as changesBetween, type IChange } from 'json-diff-ts';
import { childAt, type Path, valueAt } from '../manifest/path.ts';
import { isEqual, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import type { Schema } from '../schema/model.ts';
import { childSchema } from '../schema/model.ts';
import { isMerged } from './pairing.ts';

/** One place in one form of an object. */
interface Spot {
  readonly object: KubeObject;
  readonly path: Path;
}

/** A place where Git and the cluster disagree. The two paths differ where a list is in another order. */
export interface Mismatch {
  readonly desired: Spot;
  readonly live: Spot;
}

export function valueIn({ object, path }: Spot): Value | undefined {
  return valueAt(object, path);
}

interface Place {
  readonly path: Path;
  readonly live: Value | undefined;
  readonly predicted: Value | undefined;
  readonly schema: Schema | undefined;
}

/** The paths at which a live object differs from its prediction. */
export function differingPaths(live: KubeObject, predicted: KubeObject, schema: Schema): Path[] {
  if (isEqual(live, predicted)) return [];
  return pathsOf(changesBetween(live, predicted), { path: [], live, predicted, schema });
}

function pathsOf(changes: readonly IChange[], parent: Place): Path[] {
  // A change of type comes as a removal and an addition under one key.
  return [...new Map(changes.map((change) => [change.key, change.changes]))].flatMap(([name, inside]) => {
    const key = Array.isArray(parent.live) ? Number(name) : name;
    const place = {
      path: [...parent.path, key],
      live: childAt(parent.live, key),
      predicted: childAt(parent.predicted, key),
      schema: childSchema(parent.schema, key),
    };
    return inside && !isOneValue(place) ? pathsOf(inside, place) : [place.path];
  });
}

/** Item by item, a shifted or sorted list would differ everywhere. */
function isOneValue({ live, predicted, schema }: Place): boolean {
  if (!Array.isArray(live) || !Array.isArray(predicted) || isMerged(schema)) return false;
  return live.length !== predicted.length || !live.every(isFields);
}
