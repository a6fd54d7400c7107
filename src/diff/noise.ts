import { valueAt } from '../manifest/path.ts';
import { isEqual, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import type { Change } from '../rules/draft.ts';
import type { NormalizedManifest } from '../rules/normalize.ts';
import type { Schema } from '../schema/model.ts';
import { type Mismatch, valueIn } from './mismatch.ts';
import { counterparts, holderSchema } from './pairing.ts';
import { isEmpty } from './predict.ts';
import { isDefaulted } from './server-defaults.ts';

interface Noise extends Mismatch {
  readonly change: Change;
  /** The rule dropped a field that is still in last-applied, so the next sync would delete its live value. */
  readonly isAtRisk: boolean;
}

/** They drop a zero value that Git means. If the live value is another, someone changed it. */
const DROP_MEANT_ZEROS = ['empty-env', 'zero-values'];

/** Sets what the rules changed against the live object, and against the mismatches that they leave. */
export function separateNoise(
  { object, rendered, changes }: NormalizedManifest,
  live: KubeObject,
  mismatches: readonly Mismatch[],
  schema: Schema,
): { noise: Noise[]; real: Mismatch[] } {
  const keyOf = (mismatch: Mismatch): string => JSON.stringify(mismatch.live.path);
  const real = new Map(mismatches.map((mismatch) => [keyOf(mismatch), mismatch]));
  const noise: Noise[] = [];
  const [fromRendered, fromNormalized] = [counterparts(rendered, live, schema), counterparts(object, live, schema)];

  for (const change of changes) {
    const { path, before, after } = change;
    // An earlier rule may have moved the items of a list.
    const isUnmoved = before !== undefined && isEqual(valueAt(rendered, path), before);
    const mismatch = {
      desired: { object: isUnmoved ? rendered : object, path },
      live: { object: live, path: (isUnmoved ? fromRendered : fromNormalized)(path) },
    };
    const [key, value] = [keyOf(mismatch), valueIn(mismatch.live)];
    const hasHolder = valueAt(live, mismatch.live.path.slice(0, -1)) !== undefined;

    if (isOverwrittenZero(change, value, schema)) real.set(key, mismatch);
    else if (!real.has(key)) {
      if (hasHolder && !isEqual(value, before)) noise.push({ ...mismatch, change, isAtRisk: false });
    } else if (after === undefined || isEqual(value ?? null, before ?? null)) {
      // The mismatch is the rule's own doing, and the first sync ends it.
      real.delete(key);
      noise.push({ ...mismatch, change, isAtRisk: after === undefined });
    }
  }
  return { noise, real: [...real.values()] };
}

function isOverwrittenZero({ rule, path }: Change, live: Value | undefined, schema: Schema): boolean {
  if (!DROP_MEANT_ZEROS.includes(rule) || isEmpty(live) || isFields(live)) return false;
  return !isDefaulted(holderSchema(schema, path), path.at(-1) ?? '');
}
