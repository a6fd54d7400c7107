import type { Manifest } from '../manifest/value.ts';
import type { Lookup } from '../sources/intercept/call.ts';
import type { Renderer } from '../sources/renderer.ts';
import { once } from '../support/cached.ts';
import { UnflapError } from '../support/errors.ts';
import { type Run, run } from './calls/run.ts';
import { differencesBetween, isChecksum, isSecretData, withValues } from './landings/fields.ts';
import { type Plan, realResultOf, shownParts, shownResultOf, standInOf } from './plan/plan.ts';

/** The runs of one plan. Only what the first prints or fails with may shape a message. */
export interface Round {
  /** Every call got a stand-in. */
  readonly standIns: Run;
  /** Every call got its real result. */
  readonly real: Run;
  /** Results that may show outside a Secret were real, and the others stand-ins. */
  readonly shown: Run;
  readonly lookups: readonly Lookup[];
  /** The order of some map's keys can show. */
  readonly hasOrder: boolean;
}

/** Runs Helm up to three times at once. Unless `expectsCalls`, the others start with the first call, if one is made. */
export async function runRound(
  renderer: Renderer,
  getPlan: () => Promise<Plan>,
  expectsCalls: boolean,
): Promise<Round> {
  const lookups: Lookup[] = [];
  /** The likely cause of a failure. A chart that goes on to generate a value has coped with it. */
  let lastLookup: Lookup | undefined;
  let hasOrder = false;
  const others = once(() => {
    const running = getPlan().then((plan) => {
      const showsAny = [...plan.roles.values()].some((role) => shownParts(role).length > 0);
      return Promise.all([
        run(renderer, { answer: async (call) => realResultOf(call, plan) }),
        showsAny ? run(renderer, { answer: async (call) => shownResultOf(call, plan) }) : undefined,
      ]);
    });
    running.catch(() => {});
    return running;
  });
  if (expectsCalls) others();

  const standIns = await run(renderer, {
    async answer(call) {
      others();
      lastLookup = undefined;
      return standInOf(call, await getPlan());
    },
    async reversesKeys() {
      hasOrder = true;
      return false;
    },
    lookUp(lookup) {
      lookups.push(lookup);
      lastLookup = lookup;
      return undefined;
    },
  }).catch((error) => explainFailure(renderer, error, error, lastLookup));
  if (standIns.calls.length === 0) return { standIns, real: standIns, shown: standIns, lookups, hasOrder };

  const reason =
    'the chart renders with other generated values, but fails with the remembered ones. Its error is not shown, since it could quote one';
  const [real, shown = standIns] = await others().catch((error) =>
    explainFailure(renderer, error, new UnflapError('renderer', reason)),
  );
  return { standIns, real, shown, lookups, hasOrder };
}

/** A native render's error is the one that the user knows, and holds no remembered value. */
async function explainFailure(renderer: Renderer, error: unknown, otherwise: unknown, lookup?: Lookup): Promise<never> {
  if (error instanceof UnflapError && error.code === 'state') throw error;
  const native = await renderer.render().then(
    () => otherwise,
    (failure) => failure,
  );
  if (!lookup || !(native instanceof UnflapError)) throw native;
  const hint =
    `This may be why: the lookup of ${lookup.kind} "${lookup.name}" in ${lookup.site.file}:${lookup.site.line} found nothing. Argo CD renders a chart ` +
    'without access to the cluster, so no lookup finds anything, even if the object exists. Give the chart what it looks for in its values.';
  throw new UnflapError(native.code, `${native.reason}\n${hint}`, native.location);
}

/**
 * What is served: the objects of the run that could show no hidden value, with the Secrets' data of the real one.
 * Undefined unless the two agree in all else but checksums.
 */
export function servedOf({ shown, real }: Round): readonly Manifest[] | undefined {
  const differences = differencesBetween(shown.manifests, real.manifests).filter((at) => !isChecksum(at));
  if (!differences.every((at) => isSecretData(at) && typeof at.other !== 'object')) return undefined;
  return withValues(
    shown.manifests,
    differences.map(({ manifest, path, other = null }) => ({ manifest, path, value: other })),
  );
}
