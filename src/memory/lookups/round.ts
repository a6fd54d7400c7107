import type { Value } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { keepValues } from '../compare/keep.ts';
import { fieldFinder, type Spot, withValues } from '../compare/spots.ts';
import { readable, toBase64 } from '../compare/text.ts';
import type { Comparison } from '../sampling/sample.ts';
import type { Entry } from '../stores/record.ts';
import { entriesOf, holderId, holdersOf, type Place, placeId } from './holders.ts';
import { renderWithLookups } from './render.ts';

export type Values = ReadonlyMap<Spot, Value>;

/** A generated key of a Secret or a ConfigMap. */
export interface Slot {
  readonly spot: Spot;
  readonly place: Place;
  /** Its value before this render, if it had one. */
  readonly known: Value | undefined;
  readonly basis: Entry['basis'];
  readonly isRemembered: boolean;
}

export interface Scene {
  readonly helm: HelmRender;
  readonly plain: Comparison;
  readonly slots: readonly Slot[];
  readonly remembered: readonly Entry[];
  readonly isUpgrade: boolean;
}

export interface Round {
  /** For every spot. */
  readonly values: Values;
  /** The slots that the chart looked for, or left out. */
  readonly used: readonly Slot[];
  /** Those of them in which it kept what it found. */
  readonly kept: readonly Slot[];
  /** Spots in which it put a value that it found, but in text that has really changed. */
  readonly lost: readonly Spot[];
}

/**
 * One run of Helm, in a cluster that holds the plain render with the known values in it. So a password that the user
 * set is what lookups find. Other slots hold their value in `draft`, or a fresh one. With no draft, they are not there.
 */
export async function runRound(scene: Scene, draft?: Values): Promise<Round> {
  const { helm, plain, slots, remembered } = scene;
  const answers = answersFor(slots, draft);
  const rendered = withValues(plain.manifests, answers).flatMap(({ object }) => entriesOf(object, helm.namespace));
  const entries = draft ? [...remembered, ...rendered] : withoutNew([...remembered, ...rendered], slots);
  const { manifests, wasAskedFor } = await renderWithLookups(
    scene,
    holdersOf(entries, plain.manifests, helm.namespace),
  );

  const find = fieldFinder([...new Set(plain.spots.map(({ manifest }) => manifest))], manifests);
  const seen = (spot: Spot): Value | undefined => find(spot)?.value ?? answers.get(spot);
  const { values, added, lost } = keepValues(plain.spots, seen);
  const used = slots.filter(
    ({ spot, place }) => wasAskedFor(place.kind, place.namespace || helm.namespace, place.name) || !find(spot),
  );
  const texts = [...answers.values()].flatMap((answer) => [readable(answer), toBase64(readable(answer))]);
  const dropsAnswer = (spot: Spot): boolean => {
    const [wanted, got] = [readable(seen(spot) ?? ''), readable(values.get(spot) ?? '')];
    // Lines cannot be added to a remembered value, so new ones in a file that was taken whole would rotate.
    const isTakenWhole = answers.has(spot) && seen(spot) === answers.get(spot) && seen(spot) !== values.get(spot);
    return isTakenWhole || texts.some((text) => wanted.includes(text) && !got.includes(text));
  };
  return {
    values,
    used,
    kept: used.filter(({ spot, known }) => (draft || known !== undefined) && values.get(spot) === answers.get(spot)),
    lost: [...added, ...lost].filter(dropsAnswer),
  };
}

function answersFor(slots: readonly Slot[], draft: Values | undefined): Values {
  const earlier = new Map(slots.map(({ spot, known }) => [spot, known ?? draft?.get(spot)]));
  const { values, added, lost } = keepValues([...earlier.keys()], (spot) => earlier.get(spot));
  // The chart may take only a part of it, so a value that no longer fits is no failure yet.
  for (const spot of [...added, ...lost]) values.set(spot, earlier.get(spot) ?? values.get(spot) ?? spot.fresh);
  return values;
}

/** Before this render there was no new key, and no holder whose generated keys are all new. */
function withoutNew(entries: readonly Entry[], slots: readonly Slot[]): Entry[] {
  const old = new Set(slots.filter(({ known }) => known !== undefined).map(({ place }) => holderId(place)));
  const absent = new Set(
    slots
      .filter(({ known }) => known === undefined)
      .map(({ place }) => (old.has(holderId(place)) ? placeId(place) : holderId(place))),
  );
  return entries.filter((entry) => !absent.has(placeId(entry)) && !absent.has(holderId(entry)));
}
