import { identify } from '../manifest/identity.ts';
import type { Path } from '../manifest/path.ts';
import { isEqual, type Manifest, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { pemBlocksIn } from './certificates.ts';
import { keepValues } from './compare/keep.ts';
import {
  type Field,
  fieldFinder,
  formatField,
  isChecksum,
  pairObjects,
  type Spot,
  withValues,
} from './compare/spots.ts';
import { steady } from './compare/steady.ts';
import { BCRYPT, isReordering, readable } from './compare/text.ts';
import type { Comparison } from './sampling/sample.ts';
import type { Survey } from './sampling/survey.ts';
import { generatedFieldFinder, generatedFields, type Snapshot } from './snapshot.ts';

const HASH = new RegExp(`[\\da-f]{32}|${BCRYPT.source}`);

/**
 * For the same inputs with another cluster, Helm or README: what really changed gets through, and what was generated
 * stays as in `last`. `settled` is `plain` after lookups, with the spots that they leave.
 */
export function carryOver(
  plain: Comparison,
  settled: Pick<Comparison, 'manifests' | 'spots'>,
  last: Snapshot,
  { hazards, valueHazards: { clock } }: Survey,
): { manifests: Manifest[]; lost: (Spot | Field)[] } {
  const findEarlier = generatedFieldFinder(settled.manifests, last);
  const { values, added, lost } = keepValues(settled.spots.filter(holdsValue), (spot) => findEarlier(spot)?.value);
  const order = hazards.order || plain.spots.some(({ fresh, twin }) => isReordering(fresh, twin));
  const ignored = { order, clock };
  const carried = steady(withValues(settled.manifests, values), last, ignored);

  // Fields go by their place in `last`, since an object's name can be generated too.
  const findInLast = fieldFinder(settled.manifests, last);
  const varying = new Set(settled.spots.flatMap((spot) => findInLast(spot) ?? []).map(formatField));
  // Where two renders can agree by chance, so can their checksums.
  const mayVary = (earlier: Field): boolean => order || clock || varying.has(formatField(earlier));
  const hadKeys = generatedFields(last).some(({ value }) => pemBlocksIn(value).length > 0);
  const mayDeriveFromKept = ({ fresh }: Spot): boolean =>
    HASH.test(readable(fresh)) || (hadKeys && pemBlocksIn(fresh).length > 0);
  return {
    manifests: withLastChecksums(carried, last, mayVary),
    lost: [...lost, ...added.filter(mayDeriveFromKept), ...displaced(plain, last)],
  };
}

function holdsValue({ path, fresh }: Spot): boolean {
  return !isChecksum(path, fresh);
}

/** A checksum cannot be worked out again. It stays, unless the pods have a new configuration to restart for. */
function withLastChecksums(
  manifests: readonly Manifest[],
  last: Snapshot,
  mayVary: (earlier: Field) => boolean,
): Manifest[] {
  const pairs = pairObjects(manifests, last);
  const contentOf = (manifest?: Manifest): Value => [
    manifest?.object.data ?? null,
    manifest?.object.stringData ?? null,
  ];
  const changedNames = manifests
    .filter((manifest) => !isEqual(contentOf(manifest), contentOf(pairs.get(manifest))))
    .map(({ object }) => toJson(identify(object).name));
  const find = fieldFinder(manifests, last);
  const values = new Map<Spot, Value>();
  for (const [manifest, earlier] of pairs) {
    if (manifest.object === earlier.object) continue;
    const text = toJson(manifest.object);
    if (changedNames.some((name) => text.includes(name))) continue;
    for (const spot of checksumsIn(manifest, manifest.object, [])) {
      const checksum = find(spot);
      if (checksum && mayVary(checksum)) values.set(spot, checksum.value);
    }
  }
  return withValues(manifests, values);
}

function checksumsIn(manifest: Manifest, value: Value, path: Path): Spot[] {
  if (isChecksum(path, value)) return [{ manifest, path, fresh: value, twin: value }];
  if (typeof value !== 'object' || value === null) return [];
  const children = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
  return children.flatMap(([key, child]) => checksumsIn(manifest, child, [...path, key]));
}

/** When one generated field has gone and another has come, it may be the same password in a new place. */
function displaced({ manifests, spots }: Comparison, last: Snapshot): Field[] {
  const findEarlier = generatedFieldFinder(manifests, last);
  const isNew = (spot: Spot): boolean => holdsValue(spot) && !findEarlier(spot) && !isReordering(spot.fresh, spot.twin);
  if (!spots.some(isNew)) return [];
  const found = new Set(spots.flatMap((spot) => findEarlier(spot) ?? []).map(formatField));
  return generatedFields(last).filter(
    (field) => !found.has(formatField(field)) && !isChecksum(field.path, field.value),
  );
}
