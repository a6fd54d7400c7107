import { identify } from '../../manifest/identity.ts';
import { childAt, listAt, valueAt } from '../../manifest/path.ts';
import { isEqual, isFields, type KubeObject, type Manifest, type Value } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';
import { groupBy } from '../../support/group-by.ts';
import {
  counterparts,
  type Difference,
  type Field,
  fromBase64,
  isChecksum,
  itemName,
  textOf,
  visitFields,
} from '../landings/fields.ts';
import { describe, type Landing, type Namer } from '../landings/landings.ts';
import type { PlacedCall } from '../landings/treatment.ts';
import { withPins } from '../pins.ts';
import type { Assignment } from '../plan/versions.ts';
import type { Pin } from '../stores/record.ts';
import { type Live, readAt } from './read-back.ts';

/** A render whose kept values have been read from live objects. Its fields are those of the run on stand-ins. */
export interface Takeover {
  readonly named: readonly Manifest[];
  readonly served: readonly Manifest[];
  readonly namer: Namer;
  readonly live: Live;
  readonly assignments: readonly Assignment[];
  /** The renewed calls that are to keep their live results for now. */
  readonly renewed: readonly PlacedCall[];
  /** The fields that depend on a generated value, and those that depend on the order of a map's keys. */
  readonly generated: readonly Difference[];
  readonly ordered: readonly Difference[];
}

export interface Adoption {
  readonly pins: Pin[];
  /** The fields that keep their live text, and those that the next sync changes. */
  readonly taken: string[];
  readonly changing: string[];
  /** A Secret or a ConfigMap really changes, so its readers are to restart. */
  readonly changesConfiguration: boolean;
}

/** Pins the live text that no result gives back, so that taking over changes nothing but what was really edited. */
export function adopt(takeover: Takeover): Adoption {
  const { named, namer, live, assignments, generated, ordered } = takeover;
  const nameOf = (at: Field): Pick<Pin, 'object' | 'field'> => ({
    object: namer.objectOf(at.manifest),
    field: namer.fieldOf(at),
  });
  const reader = (pins: readonly Pin[]): ((at: Field) => Value | undefined) => {
    const served = counterparts(named, withPins(takeover.served, named, pins, namer));
    return ({ manifest, path }) => valueAt(served.get(manifest)?.object, path);
  };

  const unpinned = reader([]);
  const pinnable = [
    ...assignments.flatMap(({ placed, readFrom }) =>
      readFrom.length > 0 ? readFrom : placed.landings.filter(({ isDerived }) => isDerived),
    ),
    ...takeover.renewed.flatMap(({ landings }) => landings),
  ];
  const pins = pinnable.flatMap((landing) => valuePin(landing, textOf(landing, unpinned(landing)), live));
  const pinned = reader(pins);
  for (const at of ordered.filter((field) => !isChecksum(field))) {
    pins.push(...orderPins(at, pinned, live).map(({ path, ...texts }) => ({ ...nameOf({ ...at, path }), ...texts })));
  }

  const current = reader(pins);
  const differs = (at: Field): boolean => !live.textsOf(at).includes(textOf(at, current(at)));
  const fresh = new Set(
    assignments
      .flatMap(({ origin, placed }) => (origin === 'made' ? placed.landings : []))
      .map(({ manifest }) => manifest),
  );
  const edited = named
    .filter((manifest) => live.importedFormsOf(manifest).length > 0 || fresh.has(manifest))
    .flatMap(dataFields)
    .filter(differs);
  const editedNames = [...new Set(edited.map(({ manifest }) => toJson(identify(manifest.object).name)))];
  const readsEdited = ({ manifest }: Field): boolean =>
    editedNames.some((name) => toJson(manifest.object.spec ?? null).includes(name));
  for (const at of [...generated, ...ordered].filter(
    (field) => isChecksum(field) && differs(field) && !readsEdited(field),
  )) {
    for (const to of live.textsOf(at).slice(0, 1)) pins.push({ ...nameOf(at), from: textOf(at, current(at)), to });
  }

  const final = reader(pins);
  const lists = pins.filter(({ from }) => from.startsWith('[')).map(describe);
  const verdicts = groupBy([...generated, ...ordered, ...edited], (at) => {
    const isReordered = lists.some((list) => describe(nameOf(at)).startsWith(list));
    return isReordered || live.textsOf(at).includes(textOf(at, final(at)));
  });
  const [taken = [], changing = []] = [true, false].map((isSame) => [
    ...new Set(verdicts.get(isSame)?.map((at) => describe(nameOf(at)))),
  ]);
  const distinct = new Map(pins.map((pin) => [toJson(pin), pin]));
  return { pins: [...distinct.values()], taken, changing, changesConfiguration: edited.length > 0 };
}

/** For a hash of a random value, a time, or a password that the chart escapes. */
function valuePin(landing: Landing, served: string, live: Live): Pin[] {
  const [own, wanted] = [readAt(landing, served), live.textsOf(landing).map((text) => readAt(landing, text))];
  const [step, to] = [landing.route.at(-1), wanted.find(Boolean)];
  if (!step || !own || !to || wanted.includes(own)) return [];
  const label = step.around[step.span] ?? '';
  return [{ object: landing.object, field: landing.field, from: label + own, to: label + to }];
}

/** Where the live text or list has the same parts, in the order that Go happened to give. */
function orderPins(
  at: Difference,
  served: (field: Field) => Value | undefined,
  live: Live,
): (Pick<Pin, 'from' | 'to'> & Pick<Field, 'path'>)[] {
  const [own, wanted = ''] = [textOf(at, served(at)), live.textsOf(at)[0]].map((text = '') => fromBase64(text) ?? text);
  const partsOf = (text = ''): string => (text.match(/\w+|\S/g) ?? []).sort().join(' ');
  if (typeof at.value === 'string' && partsOf(own) === partsOf(wanted) && own !== wanted) {
    const [lines, wantedLines] = [String(own).split('\n'), wanted.split('\n')];
    const start = lines.findIndex((line, index) => line !== wantedLines[index]);
    const tail = lines.toReversed().findIndex((line, index) => line !== wantedLines.at(-1 - index));
    const [from = '', to = ''] = [lines, wantedLines].map((all) => all.slice(start, all.length - tail).join('\n'));
    return [{ path: at.path, from, to }];
  }
  const path = at.path.slice(
    0,
    at.path.findLastIndex((step) => typeof step === 'number'),
  );
  const items = listAt(served({ ...at, path }), []);
  const order = listAt(JSON.parse(live.textsOf({ ...at, path }).find((text) => text.startsWith('[')) ?? '[]'), []);
  if (items.some((item) => positionOf(item, order) === -1)) return [];
  const sorted = items.toSorted((left, right) => positionOf(left, order) - positionOf(right, order));
  const [from, to] = [toJson(items), toJson(sorted)];
  return from === to ? [] : [{ path, from, to }];
}

/** Several items can have one name, as mounts of one volume do. A live item can also have more fields. */
function positionOf(item: Value, live: readonly Value[]): number {
  const hasAllOf = (other: Value): boolean =>
    isFields(item)
      ? Object.entries(item).every(([key, value]) => isEqual(value, childAt(other, key)))
      : isEqual(item, other);
  const position = live.findIndex(hasAllOf);
  return position === -1 && itemName(item) ? live.findIndex((other) => itemName(other) === itemName(item)) : position;
}

/** Leaves out empty values, which a controller may fill. */
function dataFields(manifest: Manifest): Field[] {
  const fields: Field[] = [];
  if (!isHolder(manifest.object)) return fields;
  visitFields(manifest, (path, value) => {
    if (value !== '' && /^(?:data|stringData)$/.test(String(path[0]))) fields.push({ manifest, path });
  });
  return fields;
}

function isHolder({ apiVersion, kind }: KubeObject): boolean {
  return apiVersion === 'v1' && (kind === 'Secret' || kind === 'ConfigMap');
}

/** The imported keys that this render had no use for. A later one may, as when this one was a preview. */
export function leftovers(
  imported: readonly Manifest[],
  named: readonly Manifest[],
  landings: readonly Landing[],
  live: Live,
): KubeObject[] {
  const spent = new Map<Manifest, Set<unknown>>(imported.map((liveObject) => [liveObject, new Set()]));
  for (const at of named.flatMap(dataFields)) {
    const isGenerated = landings.some(
      ({ manifest, path }) => manifest === at.manifest && path.join() === at.path.join(),
    );
    for (const liveObject of live.importedFormsOf(at.manifest)) {
      const isSame =
        childAt(liveObject.object.data, String(at.path[1])) === textOf(at, valueAt(at.manifest.object, at.path));
      if (isGenerated || isSame || liveObject.object.kind !== 'Secret') spent.get(liveObject)?.add(at.path[1]);
    }
  }
  return imported.flatMap((liveObject) => {
    const { apiVersion, kind, data } = liveObject.object;
    const { name, namespace = '' } = identify(liveObject.object);
    const entries = Object.entries(isHolder(liveObject.object) && isFields(data) ? data : {}).filter(
      ([key]) => !spent.get(liveObject)?.has(key),
    );
    return entries.length > 0
      ? { apiVersion, kind, metadata: { name, namespace }, data: Object.fromEntries(entries) }
      : [];
  });
}
