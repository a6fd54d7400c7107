import { isApplication, isApplicationSet, isNative, PLUGIN } from '../argocd/application.ts';
import { diff } from '../diff/diff.ts';
import type { ObjectDiff } from '../diff/report.ts';
import { formatId, identify } from '../manifest/identity.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import type { KubeObject, Manifest } from '../manifest/value.ts';
import { refusalOf } from '../migrate/object.ts';
import type { Destination } from '../pipeline/destination.ts';
import { evaluate, evaluateAll, render } from '../pipeline/evaluate.ts';
import { importValues } from '../pipeline/import-values.ts';
import { type Input, isSource, type Rendered } from '../pipeline/input.ts';
import { fetchObjects, objectNamedBy } from '../pipeline/live.ts';
import type { Evaluation } from '../rules/evaluation.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { applicationPath, nameOf } from './applications.ts';
import { inArgoCd } from './compare.ts';
import { type Fleet, type FleetOptions, withFleet } from './fleet.ts';
import { hasAutomatedSync, setHolds } from './hold.ts';
import { dropsAppliedFields, reapplied, setLastApplied, withoutDroppedFields } from './last-applied.ts';

const HOUR_MS = 3_600_000;

export interface AdoptOptions extends FleetOptions {
  /** Writes nothing. */
  readonly dryRun?: boolean;
  /** For how long automated sync is held where it could undo the adoption. With 0, a hold is lifted. */
  readonly holdHours: number;
}

export interface AdoptReport {
  readonly dryRun: boolean;
  readonly applications: readonly Adopted[];
}

/** It names fields and objects, and holds no value. */
export interface Adopted {
  readonly name: string;
  /** Why it was not adopted. */
  readonly failure?: string;
  /** What the first sync through unflap changes all the same. */
  readonly changing: readonly string[];
  /** The generated fields that keep their live text. */
  readonly kept: readonly string[];
  /** The objects whose last-applied annotation loses the fields that a rule drops. */
  readonly lastApplied: readonly string[];
  readonly isNative: boolean;
  /** Until when its automated sync is held, unless it moves to the plugin before. */
  readonly heldUntil?: string;
  /** It is a parent, which cannot be held, and automated sync can replace its generated values before the switch. */
  readonly isUnprotected?: boolean;
}

/** What is learned before anything is written. */
interface Plan {
  readonly application: KubeObject;
  readonly destination: Destination;
  readonly inputs: readonly (Input & { readonly rendered: Rendered })[];
  readonly needsHold: boolean;
  readonly isUnprotected: boolean;
}

/** Prepares Applications for the switch to the plugin, so that it changes no value and restarts no pod. */
export function adopt(options: AdoptOptions): Promise<AdoptReport> {
  const { dryRun = false, holdHours } = options;
  return withFleet(options, async (fleet) => {
    const outcomes = await fleet.each('Read', fleet.applications, (application) =>
      planFor(application, fleet).catch((error) => failed(application, messageOf(error))),
    );
    const plans = outcomes.filter((outcome) => 'inputs' in outcome);
    const held = plans.filter(({ needsHold }) => needsHold && holdHours > 0).map(({ application }) => application);
    const released = holdHours > 0 ? plans.map(({ application }) => application) : fleet.applications;
    const until = new Date(Date.now() + holdHours * HOUR_MS).toISOString().replace(/\.\d+/, '');
    // The hold comes before the values are read, so that no sync can replace them in between.
    const holdFailure = dryRun
      ? undefined
      : await setHolds(fleet.argoCd.client, { held, released, until }).catch(messageOf);

    async function adoptOne(plan: Plan): Promise<Adopted> {
      const isHeld = held.includes(plan.application);
      if (holdFailure && (isHeld || holdHours === 0)) return failed(plan.application, holdFailure);
      // The hold outlasts a failure: it may guard what an earlier run adopted.
      const outcome = await carryOut(plan, fleet, dryRun).catch((error) => failed(plan.application, messageOf(error)));
      return { ...outcome, heldUntil: isHeld ? until : undefined };
    }
    const adopted = await fleet.each(dryRun ? 'Compared' : 'Adopted', plans, adoptOne);
    return { dryRun, applications: [...outcomes.filter((outcome) => 'name' in outcome), ...adopted] };
  });
}

function failed(application: KubeObject, failure: string): Adopted {
  return { name: nameOf(application), failure, changing: [], kept: [], lastApplied: [], isNative: false };
}

async function planFor(application: KubeObject, fleet: Fleet): Promise<Plan> {
  const destination = await fleet.destinationOf(application);
  const options = { ...destination.options, diagnoses: true };
  const inputs: Plan['inputs'][number][] = [];
  for (const input of await fleet.inputsOf(application, options)) {
    const refusal = refusalOf(application, input.parts.find(isSource)?.repository.root);
    if (refusal) throw new UnflapError('migration', `it cannot move to unflap: ${refusal}`);
    inputs.push({ ...input, rendered: await render(input, options) });
  }
  // A parent must go on syncing: that is how its children move.
  const isParent = inputs.some(({ rendered }) =>
    rendered.manifests.some(({ object }) => isApplication(object) || isApplicationSet(object)),
  );
  const atRisk = hasAutomatedSync(application) ? inputs.filter(isNativeInput) : [];
  const generates = atRisk.some(({ rendered }) => rendered.changingFields?.length);
  const plan = {
    application,
    destination,
    inputs,
    needsHold: generates && !isParent,
    isUnprotected: generates && isParent,
  };
  if (generates || isParent) return plan;
  return { ...plan, needsHold: (await evaluateAll(atRisk, destination.options)).some(dropsAppliedFields) };
}

function isNativeInput({ declared }: Input): boolean {
  return isNative(declared?.source ?? {});
}

/** With hooks, and with the objects whose names were generated, which only the Application's status knows. */
function liveObjectsOf({ application, inputs, destination }: Plan): Promise<Manifest[]> {
  const lists = [['resources'], ['operationState', 'syncResult', 'resources']];
  const objects = [
    ...inputs.flatMap(({ rendered }) => rendered.manifests.map(({ object }) => object)),
    ...lists.flatMap((path) => listAt(application.status, path)).map(objectNamedBy),
  ];
  return fetchObjects(objects, destination, inputs[0]?.namespace ?? 'default');
}

async function carryOut(plan: Plan, fleet: Fleet, isDryRun: boolean): Promise<Adopted> {
  const { destination, inputs } = plan;
  const application = (await fleet.argoCd.client.request('GET', applicationPath(plan.application))).body as KubeObject;
  const phase = stringAt(application, ['status', 'operationState', 'phase']) ?? '';
  if (application.operation || ['Running', 'Terminating'].includes(phase)) {
    throw new UnflapError('cluster', 'a sync is running, and may change its values; run this again when it has ended');
  }
  const live = await liveObjectsOf({ ...plan, application });
  const options = { ...destination.options, memory: fleet.memory, isDryRun };
  const [kept, changing]: [string[], string[]] = [[], []];
  const evaluations: Evaluation[] = [];
  const updated = new Map<KubeObject, KubeObject>();
  for (const input of inputs) {
    const imported = input.rendered.changingFields?.length ? await importValues(input, live, options) : undefined;
    const rendered = imported?.rendered ?? input.rendered;
    kept.push(...(imported?.taken ?? []));
    changing.push(...(imported?.changing ?? []));
    for (const each of await withoutDroppedFields(input, rendered.manifests, live, options)) {
      if (!isDryRun) await setLastApplied(each, destination);
      updated.set(each.live, reapplied(each));
    }
    const declared = { application, source: { ...input.declared?.source, plugin: { name: PLUGIN } } };
    evaluations.push(await evaluate({ ...input, declared, rendered: { manifests: rendered.manifests } }, options));
  }
  const after = live.map(({ object, origin }) => ({ object: updated.get(object) ?? object, origin }));
  const differing = diff(await inArgoCd(evaluations, fleet), after).objects.flatMap(changesIn);
  return {
    name: nameOf(application),
    changing: [...new Set([...changing, ...differing])],
    kept,
    lastApplied: [...updated.keys()].map((object) => shortId(identify(object))),
    isNative: inputs.some(isNativeInput),
    isUnprotected: plan.isUnprotected,
  };
}

function changesIn({ object, status, differences }: ObjectDiff): string[] {
  if (status === 'missing') return [`${shortId(object)} is created`];
  if (status === 'extra') return [`${shortId(object)} is no longer in Git, and can be pruned`];
  return differences.filter((each) => each.class !== 'noise').map(({ path }) => `${shortId(object)} ${path}`.trim());
}

function shortId(id: ObjectDiff['object']): string {
  return formatId({ ...id, namespace: undefined });
}
