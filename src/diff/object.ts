import { maskAt } from '../manifest/mask.ts';
import { valueAt } from '../manifest/path.ts';
import type { KubeObject, Value } from '../manifest/value.ts';
import type { NormalizedManifest } from '../rules/normalize.ts';
import { type Address, addressOf, formatAddress } from '../schema/address.ts';
import { argoHasType, typedPassBlockers } from '../schema/typed-pass.ts';
import { comparable } from './comparable.ts';
import { appliedForm } from './managers.ts';
import { differingPaths, type Mismatch, valueIn } from './mismatch.ts';
import { separateNoise } from './noise.ts';
import { counterparts } from './pairing.ts';
import { predict } from './predict.ts';
import { SET_LAST_APPLIED } from './remedies.ts';
import type { Difference } from './report.ts';
import { type Context, judgeOf, type Verdict } from './verdict.ts';

/** Every difference between one object in Git and its live form, noise last. */
export function differencesOf(manifest: NormalizedManifest, live: KubeObject, context: Context): Difference[] {
  const { object } = manifest;
  const { catalog, rules } = context;
  const { schema } = catalog.kindOf(object);
  const { desired, applied } = comparable(object, appliedForm(live) ?? {}, live);
  const isTyped = argoHasType(object, catalog) && typedPassBlockers(object, catalog).length === 0;
  const predicted = predict({ desired, live, applied, schema }, { isTyped }) as KubeObject;

  const [fromLive, fromPredicted] = [counterparts(live, desired, schema), counterparts(predicted, desired, schema)];
  const mismatches = differingPaths(live, predicted, schema).map((path) => ({
    desired: { object: desired, path: (valueAt(live, path) === undefined ? fromPredicted : fromLive)(path) },
    live: { object: live, path },
  }));
  const { noise, real } = separateNoise(manifest, live, mismatches, schema);

  // Git's fields are judged by Git's version, whichever the live object is given in.
  const judge = judgeOf({ desired: { ...desired, apiVersion: object.apiVersion }, live, applied }, context);
  const addressFor = (mismatch: Mismatch): Address => {
    const spot = valueIn(mismatch.desired) === undefined ? mismatch.live : mismatch.desired;
    return addressOf(spot.object, schema, spot.path);
  };
  return [
    ...real.map((mismatch) => {
      const address = addressFor(mismatch);
      return describe(mismatch, address, valueIn(mismatch.desired), judge(mismatch, address));
    }),
    ...noise.map(({ change: { rule, before }, isAtRisk, ...mismatch }) => {
      const reason = rules.find(({ name }) => name === rule)?.reason ?? '';
      const remedies = isAtRisk ? [SET_LAST_APPLIED] : [];
      return describe(mismatch, addressFor(mismatch), before, { class: 'noise', rule, reason, remedies });
    }),
  ];
}

function describe(mismatch: Mismatch, address: Address, desired: Value | undefined, verdict: Verdict): Difference {
  const live = valueIn(mismatch.live);
  // Either side may be the one that shows a Secret to be there.
  const mask = (value: Value): Value =>
    [mismatch.desired, mismatch.live].reduce((shown, { object, path }) => maskAt(object, path, shown), value);
  return {
    path: formatAddress(address),
    ...(desired !== undefined && { desired: mask(desired) }),
    ...(live !== undefined && { live: mask(live) }),
    ...verdict,
  };
}
