import { UnflapError } from '../../errors.ts';
import type { Manifest, Value } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { formatField, type Spot, withValues } from '../compare/spots.ts';
import { groupBy, textOf, toBase64, without } from '../compare/text.ts';
import type { Hazards } from '../sampling/hazards.ts';
import type { Comparison } from '../sampling/sample.ts';
import type { Entry } from '../stores/record.ts';
import { placeId, placeOf } from './holders.ts';
import { type Round, runRound, type Scene, type Slot, type Values } from './round.ts';

interface Settled {
  /** The plain render, with what the chart made of its lookups in the spots. */
  readonly manifests: readonly Manifest[];
  /** Values that the chart looked up and kept, and that were not remembered before. */
  readonly added: readonly Entry[];
  readonly lost: Round['lost'];
}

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
  const slots = plain.spots.flatMap((spot): Slot[] => {
    const place = placeOf(spot, helm.namespace);
    if (!place) return [];
    const basis = plain.bases.get(formatField(spot));
    const entry = byPlace.get(placeId(place))?.findLast((candidate) => candidate.basis === basis);
    if (entry) return [{ spot, place, basis, known: asWritten(spot, entry.value), isRemembered: true }];
    return [{ spot, place, basis, known: basis ? undefined : hint?.(spot), isRemembered: false }];
  });

  const scene = { helm, plain, slots, remembered, isUpgrade: false };
  let round = await lastRound(scene);
  // Some charts look only when they are upgraded. Others refuse an upgrade without passwords in their values.
  if (hazards.upgrade && round.kept.length < slots.length) {
    const upgraded = await lastRound({ ...scene, isUpgrade: true }).catch(ignoreChartFailure);
    if (upgraded && upgraded.kept.length > round.kept.length) round = upgraded;
  }
  const { values, kept, lost } = round;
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
