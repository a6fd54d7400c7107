import { UnflapError } from '../../errors.ts';
import type { Manifest, Value } from '../../manifest/value.ts';
import type { HelmRender } from '../../sources/helm/prepare.ts';
import { keepValues } from '../compare/keep.ts';
import { fieldFinder, type Spot, withValues } from '../compare/spots.ts';
import { readable, textOf, toBase64 } from '../compare/text.ts';
import type { Entry } from '../record.ts';
import type { Comparison } from '../sample.ts';
import { entriesOf, holderId, holdersOf, type Place, placeId, placeOf } from './holders.ts';
import { renderWithLookups } from './render.ts';

export interface Settled {
  /** The plain render, with what the chart made of its lookups in the spots. */
  readonly manifests: readonly Manifest[];
  /** Values that the chart looked up and kept, and that were not remembered before. */
  readonly added: readonly Entry[];
  /** Spots in which the chart put a remembered value, but in text that has really changed. */
  readonly lost: readonly Spot[];
}

type Values = ReadonlyMap<Spot, Value>;

/** A key that the chart generates anew whatever it finds never settles. */
const MOST_ROUNDS = 2;

/**
 * Renders as `helm upgrade` would, in a cluster that holds this very render with the remembered values in it. `hint`
 * stands in for a value that is not remembered.
 */
export async function settle(
  helm: HelmRender,
  plain: Comparison,
  remembered: readonly Entry[],
  hint?: (spot: Spot) => Value | undefined,
): Promise<Settled> {
  const { manifests, spots } = plain;
  const home = helm.namespace;
  const byPlace = new Map(remembered.map((entry) => [placeId(entry), entry]));
  const places = new Map<Spot, Place>();
  const known = new Map<Spot, Value>();
  for (const spot of spots) {
    const place = placeOf(spot, home);
    if (!place) continue;
    places.set(spot, place);
    const entry = byPlace.get(placeId(place));
    const value = entry ? asWritten(spot, entry.value) : hint?.(spot);
    if (value !== undefined) known.set(spot, value);
  }
  const unknown = [...places].filter(([spot]) => !known.has(spot));

  /** One run of Helm. Without a draft of the new values, lookups do not find them. */
  async function runRound(draft: Values | undefined): Promise<Settled & { values: Values; open: Spot[] }> {
    const { values: answers, lost: misfits } = keepValues(
      [...places.keys()],
      (spot) => known.get(spot) ?? draft?.get(spot),
    );
    for (const spot of misfits) answers.set(spot, known.get(spot) ?? spot.fresh);
    const rendered = withValues(manifests, answers).flatMap(({ object }) => entriesOf(object, home));
    const entries = [...remembered, ...(draft ? rendered : withoutNew(rendered))];
    const result = await renderWithLookups(helm, plain, holdersOf(entries, manifests, home));

    const find = fieldFinder(manifests, result.manifests);
    const seen = (spot: Spot): Value | undefined => find(spot)?.value ?? answers.get(spot);
    const { values, lost } = keepValues(spots, seen);
    const used = [...places].filter(
      ([spot, { kind, namespace, name }]) => result.wasAskedFor(kind, namespace || home, name) || !find(spot),
    );
    const isKept = (spot: Spot): boolean =>
      (draft !== undefined || known.has(spot)) && values.get(spot) === answers.get(spot);
    const texts = [...answers.values()].flatMap((answer) => [readable(answer), toBase64(readable(answer))]);
    const dropsAnswer = (spot: Spot): boolean => {
      const [wanted, got] = [readable(seen(spot) ?? ''), readable(values.get(spot) ?? '')];
      return texts.some((text) => wanted.includes(text) && !got.includes(text));
    };
    return {
      manifests: withValues(manifests, values),
      added: used
        .filter(([spot, place]) => isKept(spot) && !byPlace.has(placeId(place)))
        .map(([spot, place]) => ({ ...place, value: asServed(spot, values.get(spot) ?? '') })),
      lost: lost.filter(dropsAnswer),
      values,
      open: used.map(([spot]) => spot).filter((spot) => !known.has(spot) && !isKept(spot)),
    };
  }

  /** Before this render there was no new key, and no holder of nothing but new values. */
  function withoutNew(entries: Entry[]): Entry[] {
    const old = new Set([...places].flatMap(([spot, place]) => (known.has(spot) ? [holderId(place)] : [])));
    const absent = new Set(unknown.map(([, place]) => (old.has(holderId(place)) ? placeId(place) : holderId(place))));
    return entries.filter((entry) => !absent.has(placeId(entry)) && !absent.has(holderId(entry)));
  }

  // A new value can derive from a remembered one, as a certificate does from its CA, so the chart gets to make it.
  let draft: Values = new Map();
  if (unknown.length > 0 && (known.size > 0 || remembered.length > 0)) {
    const upgrade = await runRound(undefined).catch(ignoreChartFailure);
    if (upgrade?.open.length === 0) return upgrade;
    draft = new Map([...(upgrade?.values ?? [])].filter(([spot, value]) => isPlausible(value, spot)));
  }
  for (let round = 1; ; round++) {
    const result = await runRound(draft);
    if (result.open.length === 0 || round === MOST_ROUNDS) return result;
    draft = result.values;
  }
}

/** Many charts refuse a Secret that lacks a key. */
function ignoreChartFailure(error: unknown): undefined {
  if (error instanceof UnflapError && error.reason.includes('failed with exit code')) return undefined;
  throw error;
}

/** Others take the missing key for a password, and print `<nil>` or nothing. */
function isPlausible(value: Value, { fresh }: Spot): boolean {
  return textOf(value).length >= 0.75 * textOf(fresh).length;
}

function asWritten({ path }: Spot, served: string): string {
  return path[0] === 'stringData' ? Buffer.from(served, 'base64').toString() : served;
}

function asServed({ path }: Spot, written: Value): string {
  return path[0] === 'stringData' ? toBase64(textOf(written)) : textOf(written);
}
