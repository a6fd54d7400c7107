import { isMigrated } from '../argocd/application.ts';
import { maskAt } from '../manifest/mask.ts';
import { formatPath, type Path, valueAt } from '../manifest/path.ts';
import { isEqual, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import type { Change } from '../rules/draft.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { type Address, addressOf, formatAddress } from '../schema/address.ts';
import { changeFinder } from './blame.ts';
import { SET_LAST_APPLIED, useUnflap } from './commands.ts';
import { type Failure, failuresOf } from './failures.ts';
import { generatedDifferences, isRegenerated } from './generated.ts';
import { type Judgement, judge } from './judge.ts';
import { leftoverKeys } from './leftover-keys.ts';
import { isEmpty } from './mismatch.ts';
import { compare, type Found, type Pair } from './pair.ts';
import { ARGO_CD_STATUSES, type ArgoCdStatus, type Difference } from './report.ts';

/** These rules drop a zero value that the author set on purpose. A different live value is then real drift. */
const DROP_INTENDED_ZEROS = ['empty-env', 'zero-values'];

export function isOnPlugin({ declared }: Evaluation): boolean {
  return declared !== undefined && isMigrated(declared.source);
}

const keyOf = ({ livePath, desiredPath, live }: Found): string =>
  JSON.stringify(live === undefined ? [livePath, desiredPath] : livePath);

/**
 * Compares the live object twice: with the plain render, and with unflap's output. A difference that only the first
 * comparison finds is noise. Returns every difference, noise last, and the status that Argo CD shows now.
 */
export function differencesOf(pair: Pair): { argoCd: ArgoCdStatus; differences: Difference[] } {
  const { object, rendered, changes } = pair.manifest;
  const onPlugin = isOnPlugin(pair.evaluation);
  const changeAt = changeFinder(changes);
  const isReal = (found: Found): boolean => !isRegenerated(found, pair);
  const all = compare(rendered, pair);
  const native = all.filter(isReal);
  const served = changes.length > 0 ? compare(object, pair).filter(isReal) : native;
  const generated = generatedDifferences(
    pair,
    all.filter((found) => !isReal(found)),
    onPlugin,
  );
  const [nativeKeys, servedKeys] = [new Set(native.map(keyOf)), new Set(served.map(keyOf))];
  const leftNatively = new Set(native.filter(({ cause }) => cause === 'left').map(keyOf));

  // A difference that a rule itself causes, and that is gone after the first sync through unflap.
  const isTemporary = (found: Found): boolean => {
    const change = changeAt(found.cause === 'left' ? found.livePath : found.desiredPath);
    if (!change) return false;
    if (found.cause === 'left') return change.after === undefined && !leftNatively.has(keyOf(found));
    return !nativeKeys.has(keyOf(found)) && !isEqual(found.applied, found.desired);
  };
  const temporary = new Set(served.filter(isTemporary));
  const overwritten = native.filter((found) => isOverwrittenEmptyValue(found, changeAt(found.desiredPath), pair));
  const overwrittenKeys = new Set(overwritten.map(keyOf));
  const lasting = served.filter((found) => !temporary.has(found) && !overwrittenKeys.has(keyOf(found)));
  const noise = [...(onPlugin ? [] : native.filter((found) => !servedKeys.has(keyOf(found)))), ...temporary].filter(
    (found) => !found.isHidden && !overwrittenKeys.has(keyOf(found)),
  );

  const shown = (onPlugin ? served : native).filter(({ isHidden }) => !isHidden);
  const shownKeys = new Set(shown.map(keyOf));
  const lastingFailures = failuresOf(object, lasting, pair);
  const failures = onPlugin || changes.length === 0 ? lastingFailures : failuresOf(rendered, native, pair);
  const lastingPaths = new Set(lastingFailures.map(({ path }) => formatPath(path)));
  const fixedFailures = failures.filter(({ path }) => !lastingPaths.has(formatPath(path)));

  const asNoise = (path: Path, reason?: string): Judgement => {
    // Dropping one unknown field also settles others, and the size of an object is at no path.
    const name = (changeAt(path) ?? (path.length > 0 ? changes[0] : changes.at(-1)))?.rule;
    const rule = pair.evaluation.normalized.rules.find((each) => each.name === name);
    const remedies = [useUnflap(pair.evaluation, onPlugin, object)];
    return { class: 'noise', rule: name, reason: reason ?? rule?.reason ?? '', remedies };
  };
  const leftovers = leftoverKeys(pair);
  const isLeftover = ({ livePath: [field, key] }: Found): boolean => field === 'data' && leftovers.has(String(key));
  const real = [...lasting, ...overwritten].filter((found) => !isLeftover(found));

  return {
    argoCd: statusOf(failures, shown.length + generated.length > 0 || !pair.live),
    differences: [
      ...lastingFailures.map(({ path, reason, remedies }) =>
        describeAt(path, object, pair, { class: 'fails', reason, remedies }),
      ),
      ...real.map((found) => {
        const address = addressFor(found, pair);
        const hidden = !shownKeys.has(keyOf(found));
        return describe(found, address, pair, { ...judge(found, address, pair), ...(hidden && { hidden }) });
      }),
      ...[...leftovers].map(([key, judgement]) => {
        const hidden = !shown.some(({ livePath }) => isEqual([...livePath], ['data', key]));
        return describeAt(['data', key], object, pair, { ...judgement, ...(hidden && { hidden }) });
      }),
      ...generated.map(([path, judgement]) => ({
        path: formatAddress(addressOf(object, pair.schema, path)),
        ...judgement,
      })),
      ...fixedFailures.map(({ path, reason }) => describeAt(path, rendered, pair, asNoise(path, reason))),
      ...noise.map((found) => {
        const judgement = asNoise(found.cause === 'left' ? found.livePath : found.desiredPath);
        const isAtRisk = found.cause === 'left' && pair.mode === 'client-side';
        const remedies = [...(isAtRisk ? [SET_LAST_APPLIED] : []), ...judgement.remedies];
        const desired = found.cause === 'left' ? changeAt(found.livePath)?.before : found.desired;
        const hidden = !shownKeys.has(keyOf(found));
        return describe({ ...found, desired }, addressFor(found, pair), pair, {
          ...judgement,
          remedies,
          ...(hidden && { hidden }),
        });
      }),
    ],
  };
}

function statusOf(failures: readonly Failure[], differs: boolean): ArgoCdStatus {
  const worst = ARGO_CD_STATUSES.findLast((status) => failures.some(({ stage }) => stage === status));
  return worst ?? (differs ? 'out-of-sync' : 'synced');
}

/**
 * A rule drops an empty value, and someone has set that field in the cluster. That is drift, even if Argo CD hides it.
 */
function isOverwrittenEmptyValue({ live, desired, livePath }: Found, change: Change | undefined, pair: Pair): boolean {
  if (!change || change.after !== undefined || !isEqual(change.before, desired) || isEmpty(live)) return false;
  if (DROP_INTENDED_ZEROS.includes(change.rule) && !isFields(live)) return true;
  return isEmpty(desired) && pair.ownersAt(livePath).some(({ role }) => role === 'person');
}

/** The path with list items named by their keys, taken from the side that has the value. */
function addressFor({ form, desired, desiredPath, livePath }: Found, { schema, compared }: Pair): Address {
  return desired === undefined ? addressOf(compared ?? form, schema, livePath) : addressOf(form, schema, desiredPath);
}

function describeAt(path: Path, form: KubeObject, pair: Pair, judgement: Judgement): Difference {
  const [desired, live] = [form, pair.compared].map((side) => (path.length > 0 ? valueAt(side, path) : undefined));
  return describe(
    { form, desired, live, desiredPath: path, livePath: path },
    addressOf(form, pair.schema, path),
    pair,
    judgement,
  );
}

type Sides = Pick<Found, 'form' | 'desired' | 'live' | 'desiredPath' | 'livePath'>;

function describe(sides: Sides, address: Address, { compared }: Pair, judgement: Judgement): Difference {
  const { form, desired, live, desiredPath, livePath } = sides;
  // Mask the value if either the desired or the live object says that it is in a Secret.
  const mask = (value: Value): Value => maskAt(compared ?? form, livePath, maskAt(form, desiredPath, value));
  return {
    path: formatAddress(address),
    ...(desired !== undefined && { desired: mask(desired) }),
    ...(live !== undefined && { live: mask(live) }),
    ...judgement,
  };
}
