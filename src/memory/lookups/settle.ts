import type { Manifest, Value } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { UnflapError } from '../../support/errors.ts';
import { groupBy } from '../../support/group-by.ts';
import { formatField, type Spot, withValues } from '../compare/spots.ts';
import { readable, textOf, toBase64, without } from '../compare/text.ts';
import type { Hazards } from '../sampling/hazards.ts';
import type { Comparison } from '../sampling/sample.ts';
import type { Entry } from '../stores/record.ts';
import { type Place, placeId, placeOf } from './holders.ts';
import { type Round, runRound, type Scene, type Slot, type Values } from './round.ts';

interface Settled {
  /** The plain render, with what the chart made of its lookups in the spots. */
  readonly manifests: readonly Manifest[];
  /** Values that the chart looked up and kept, and that were not remembered before. */
  readonly added: readonly Entry[];
  readonly lost: Round['lost'];
}

/** A slot with the value that is remembered on this basis, or else with the stand-in. */
type SlotMaker = (spot: Spot, place: Place, basis: Slot['basis'], standIn: Value | undefined) => Slot;

/** Renders as `helm upgrade` would. `hint` stands in for a value that is not remembered. */
export async function settle(
  helm: HelmRender,
  hazards: Hazards,
  plain: Comparison,
  entries: readonly Entry[],
  hint?: (spot: Spot) => Value | undefined,
): Promise<Settled> {
  if (!hazards.lookup || plain.spots.length === 0) return { manifests: plain.manifests, added: [], lost: [] };
  // An import knows only the destination namespace, and a release can be set to another.
  const remembered = entries.map((entry) => (entry.namespace === helm.namespace ? { ...entry, namespace: '' } : entry));
  const byPlace = groupBy(remembered, placeId);
  const slotFor: SlotMaker = (spot, place, basis, standIn) => {
    const entry = byPlace.get(placeId(place))?.findLast((candidate) => candidate.basis === basis);
    return { spot, place, basis, known: entry ? asWritten(spot, entry.value) : standIn, isRemembered: Boolean(entry) };
  };
  const slots = plain.spots.flatMap((spot): Slot[] => {
    const place = placeOf(spot, helm.namespace);
    const basis = plain.bases.get(formatField(spot));
    return place ? [slotFor(spot, place, basis, basis ? undefined : hint?.(spot))] : [];
  });

  let scene: Scene = { helm, plain, slots, remembered, isUpgrade: false };
  let round = await lastRound(scene);
  // Some charts look only when they are upgraded. Others refuse an upgrade without passwords in their values.
  if (hazards.upgrade && round.kept.length < slots.length) {
    const upgrade = { ...scene, isUpgrade: true };
    const upgraded = await lastRound(upgrade).catch(ignoreChartFailure);
    if (upgraded && upgraded.kept.length > round.kept.length) [scene, round] = [upgrade, upgraded];
  }
  const { values, kept, lost } = await withSuccessors(scene, round, slotFor);
  const added = kept
    .filter(({ isRemembered }) => !isRemembered)
    .map(({ spot, place, basis }) => ({ ...place, basis, value: asServed(spot, values.get(spot) ?? '') }));
  return { manifests: withValues(plain.manifests, values), added, lost };
}

/** Runs Helm until the chart finds the new values as it makes them, so that the next render is the same. */
async function lastRound(scene: Scene): Promise<Round> {
  const isNew = ({ known }: Slot): boolean => known === undefined;
  const isFinal = ({ used, kept }: Round): boolean => !without(used, kept, ({ place }) => placeId(place)).some(isNew);

  // A new value can derive from an old one, as a certificate does from its CA, so the chart gets to make it.
  const hasPast = scene.remembered.length > 0 || !scene.slots.every(isNew);
  const first = hasPast && scene.slots.some(isNew) ? await runRound(scene).catch(ignoreChartFailure) : undefined;
  if (first && isFinal(first)) return first;
  const second = await runRound(scene, plausible(first?.values ?? new Map()));
  // One more is all that can help: a key that is generated whatever the chart finds never settles.
  return isFinal(second) ? second : runRound(scene, second.values);
}

/**
 * A chart can turn down what it finds, such as two passwords for three users. What it makes instead must stay too.
 * It cannot replace the first, since this may be a preview, so it is remembered beside it, by its length.
 */
async function withSuccessors(scene: Scene, round: Round, slotFor: SlotMaker): Promise<Round> {
  const refused = round.used.filter((slot) => slot.isRemembered && !slot.basis && !round.kept.includes(slot));
  if (refused.length === 0 || round.lost.length > 0) return round;
  const slots = scene.slots.map((slot) => {
    const { spot, place, isRemembered } = slot;
    const made = round.values.get(spot);
    if (refused.includes(slot)) return slotFor(spot, place, `length ${readable(spot.fresh).length}`, made);
    return isRemembered ? slot : { ...slot, known: made };
  });
  const next = await runRound({ ...scene, slots }).catch(ignoreChartFailure);
  return next?.lost.length === 0 && next.kept.length > round.kept.length ? next : round;
}

/** Many charts refuse a Secret that lacks a key. */
function ignoreChartFailure(error: unknown): undefined {
  if (error instanceof UnflapError && error.reason.includes('failed with exit code')) return undefined;
  throw error;
}

/** Others take the missing key for a password, and print `<nil>`. */
function plausible(values: Values): Values {
  return new Map([...values].filter(([{ fresh }, value]) => textOf(value).length >= 0.75 * textOf(fresh).length));
}

function asWritten({ path }: Spot, served: string): string {
  return path[0] === 'stringData' ? Buffer.from(served, 'base64').toString() : served;
}

function asServed({ path }: Spot, written: Value): string {
  return path[0] === 'stringData' ? toBase64(textOf(written)) : textOf(written);
}
