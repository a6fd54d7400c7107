import type { Manifest } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import type { Renderer } from '../sources/renderer.ts';
import { once } from '../support/cached.ts';
import { digest } from '../support/digest.ts';
import { UnflapError } from '../support/errors.ts';
import { run } from './calls/run.ts';
import { type Adoption, adopt, leftovers } from './import/adopt.ts';
import { packImport, unpackImport } from './import/pack.ts';
import { type Live, matchLive } from './import/read-back.ts';
import { importedResult } from './import/results.ts';
import { type Difference, differencesBetween } from './landings/fields.ts';
import { withPins } from './pins.ts';
import { type Decision, decide } from './plan/decide.ts';
import { takeMadeResults } from './plan/made.ts';
import { isUnmade, outlineOf, type Plan, type Role, rolesFrom, standInOf } from './plan/plan.ts';
import type { Request } from './plan/versions.ts';
import { problemError } from './problems.ts';
import { type Round, runRound, servedOf } from './round.ts';
import { objectDigest, type Renewal, randomId, type StateRecord, type Version } from './stores/record.ts';
import { type Survey, type SurveyOptions, surveyRound } from './survey.ts';

const MOST_ROUNDS = 10;
const MOST_RENEWALS = 400;
const MOST_OBJECTS = 5000;

export interface ReplayOptions extends SurveyOptions {
  /** Called once, and only if the chart turns out to need it. */
  loadRecord(): Promise<StateRecord>;
  /** The outline of the last render's plan. A right guess saves a round, and a wrong one changes nothing. */
  readonly guess?: string;
  readonly request: Request;
  readonly findsOrder?: boolean;
  /** Nothing is kept or served, so no value can be lost or leaked. */
  readonly isTrial: boolean;
}

export interface Replay {
  readonly manifests: readonly Manifest[];
  readonly round: Round;
  /** Absent where no call shaped the output. */
  readonly settled?: Settled;
  readonly outline?: string;
  /** With `findsOrder`: the fields that depend on the order of a map's keys. */
  readonly ordered?: readonly Difference[];
}

/**
 * Helm prints every byte, and unflap only answers the calls that can vary. A round runs one plan and sees where its
 * calls land. It is served once that leads to the same plan.
 */
export async function replay(renderer: Renderer, options: ReplayOptions): Promise<Replay> {
  const loadRecord = once(options.loadRecord);
  const fresh: Renewal = { output: '', seed: randomId(), time: new Date().toISOString(), imported: {} };
  const drafts = new Map<string, Version>();
  let getPlan: () => Promise<Plan> = once(async () => {
    const versions = (await loadRecord()).values.flatMap((value) => value.versions);
    return { roles: rolesFrom(options.guess, versions), renewal: fresh };
  });
  let [isThorough, keepsRenewed] = [options.policy !== undefined, true];

  for (let count = 0; count < MOST_ROUNDS; count++) {
    const round = await runRound(renderer, getPlan, count > 0 || options.guess !== undefined);
    const { standIns, real } = round;
    if (standIns.calls.length === 0 && !round.hasOrder) return { manifests: standIns.manifests, round };
    const [record, plan] = [await loadRecord(), await getPlan()];
    takeMadeResults(
      plan,
      standIns,
      real,
      ({ id, isImported }) => !isImported && [...drafts.values()].some((draft) => draft.id === id),
    );

    let survey = await surveyRound(renderer, round, plan, options, isThorough);
    const imported = record.imported ? unpackImport(record.imported.objects) : [];
    const live = liveFor(round, survey, imported, record);
    if (live && !survey.isThorough) survey = await surveyRound(renderer, round, plan, options, true);
    const generated = differencesBetween(standIns.manifests, real.manifests);
    if (generated.length === 0 && survey.landings.length === 0 && !live && record.pins.length === 0) {
      const ordered = options.findsOrder ? await orderedFields(renderer, round, plan) : [];
      return { manifests: standIns.manifests, round, ordered, outline: standIns.calls.length > 0 ? '[]' : undefined };
    }

    const objects = new Set(standIns.manifests.map(survey.namer.objectOf));
    const decision = await decide(survey.calls, objects, { record, real, live, drafts, request: options.request });
    const renewal = await renewalOf(round, survey, record, fresh, keepsRenewed ? live : undefined);
    const next: Plan = { roles: withoutAmbiguous(decision, plan), renewal: renewal ?? plan.renewal };
    getPlan = async () => next;
    const isSame =
      outlineOf(next) === outlineOf(plan) &&
      toJson({ ...next.renewal, output: '' }) === toJson({ ...plan.renewal, output: '' });
    if (!isSame || decision.assignments.some(({ version }) => isUnmade(version))) continue;

    const served = servedOf(round);
    if (!served && !survey.isThorough) {
      isThorough = true;
      continue;
    }
    if (decision.problems.length > 0 && !options.isTrial) throw problemError(decision.problems, record.identity);
    if (!served) break;

    const renewed = keepsRenewed ? survey.calls.filter(({ treatment }) => treatment === 'renewed') : [];
    const { namer } = survey;
    const ordered = live || options.findsOrder ? await orderedFields(renderer, round, next) : [];
    const adoption =
      live &&
      adopt({
        named: standIns.manifests,
        served,
        namer,
        live,
        assignments: decision.assignments,
        renewed,
        generated,
        ordered,
      });
    if (adoption?.changesConfiguration && renewed.length > 0) {
      keepsRenewed = false;
      continue;
    }
    const pins = [
      ...(adoption?.pins ?? []),
      ...record.pins.filter(
        ({ object, field }) => !adoption?.pins.some((pin) => pin.object === object && pin.field === field),
      ),
    ];
    const rest = live
      ? leftovers(imported, standIns.manifests, survey.landings, live)
      : imported.map(({ object }) => object);
    const { expiresAt = Infinity } = record.imported ?? {};
    const renewals = withRenewal(record.renewals, renewal);
    const previewed = { ...record, values: decision.update.values, renewals };
    const updated: StateRecord = {
      ...record,
      ...decision.update,
      renewals,
      pins,
      objects: [...new Set([...[...objects].map((name) => objectDigest(name)), ...record.objects])]
        .slice(0, MOST_OBJECTS)
        .sort(),
      isRenamed: undefined,
      isForgotten: undefined,
      imported:
        rest.length > 0 && Date.now() < expiresAt
          ? { objects: packImport(rest), expiresAt: record.imported?.expiresAt }
          : undefined,
    };
    const manifests = withPins(served, standIns.manifests, pins, namer);
    return {
      manifests,
      round,
      ordered,
      settled: {
        survey,
        decision,
        record: options.request.preview === undefined ? updated : previewed,
        adoption,
        live,
      },
      outline: outlineOf(next),
    };
  }
  throw new UnflapError(
    'state',
    'what the chart renders outside its Secrets depends on a generated value, and unflap cannot tell on which. ' +
      "Set the generated values in the chart's values",
  );
}

/** Undefined unless the render has an imported object, or a generated field that was imported. */
function liveFor(
  { standIns }: Round,
  { landings, namer }: Survey,
  imported: readonly Manifest[],
  record: StateRecord,
): Live | undefined {
  if (imported.length === 0) return undefined;
  const live = matchLive(standIns.manifests, landings, imported, namer, record.isRenamed);
  const isNew =
    record.imported?.isNew && standIns.manifests.some((manifest) => live.importedFormsOf(manifest).length > 0);
  return isNew || landings.some((landing) => live.textsOf(landing).length > 0) ? live : undefined;
}

/** The run on stand-ins changes only with a real edit, so its digest says when to renew times and random annotations. */
async function renewalOf(
  { standIns }: Round,
  { calls }: Survey,
  record: StateRecord,
  fresh: Renewal,
  live: Live | undefined,
): Promise<Renewal | undefined> {
  const renewed = calls.filter(({ treatment }) => treatment === 'renewed');
  if (renewed.length === 0) return undefined;
  const output = digest([record.salt, ...standIns.manifests.map(({ object }) => toJson(object)).sort()]);
  const renewal = record.renewals.find((known) => known.output === output) ?? { ...fresh, output };
  const imported = { ...renewal.imported };
  for (const placed of renewed) {
    const found = live && (await importedResult(placed, live, undefined));
    // A value that the live objects have only in a Secret must not pass into a name or an annotation.
    const isFree = found?.shown.length || placed.landings.every((landing) => found?.from.includes(landing));
    if (found?.result.value && isFree) imported[placed.call.key] = found.result.value;
  }
  return { ...renewal, imported };
}

/** A renewal in use moves to the front before it is evicted. Moving it every time would write on each render. */
function withRenewal(renewals: readonly Renewal[], renewal: Renewal | undefined): Renewal[] {
  const index = renewals.findIndex(({ output }) => output === renewal?.output);
  if (!renewal) return [...renewals];
  if (index !== -1 && index < MOST_RENEWALS / 2) return renewals.with(index, renewal);
  return [renewal, ...renewals.filter((_, at) => at !== index)].slice(0, MOST_RENEWALS);
}

/** Unused calls of one site share a stand-in. If that now shows in the output, the next round gives each its own. */
function withoutAmbiguous({ roles }: Decision, plan: Plan): Plan['roles'] {
  const hasLanded = ([key, { treatment }]: [string, Role]): boolean =>
    treatment !== 'unused' && plan.roles.get(key)?.treatment === 'unused';
  return new Map([...roles].filter((entry) => !hasLanded(entry)));
}

async function orderedFields(renderer: Renderer, { standIns, hasOrder }: Round, plan: Plan): Promise<Difference[]> {
  if (!hasOrder) return [];
  const reversed = await run(renderer, {
    answer: async (call) => standInOf(call, plan),
    reversesKeys: async () => true,
  });
  return differencesBetween(standIns.manifests, reversed.manifests);
}

export interface Settled {
  readonly survey: Survey;
  readonly decision: Decision;
  /** As it is to be stored before the render is served. */
  readonly record: StateRecord;
  /** Only where the render read imported objects. */
  readonly live?: Live;
  readonly adoption?: Adoption;
}
