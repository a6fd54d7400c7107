import { toJson } from '../../manifest/write.ts';
import { groupBy } from '../../support/group-by.ts';
import { describe } from '../landings/landings.ts';
import type { PlacedCall } from '../landings/treatment.ts';
import type { KeptValue, Place, StateRecord, Version } from '../stores/record.ts';
import type { Claim } from './pairing.ts';
import type { Assignment } from './versions.ts';

const MOST_OLD_PLACES = 10;
const MOST_OLD_VERSIONS = 20;
const MOST_PREVIEWED = 100;

/** The values after a render. A place is never taken from one value for another, so that a rollback finds both. */
export function updatedValues(
  { values, isRenamed }: StateRecord,
  assignments: readonly Assignment[],
  claims: ReadonlyMap<PlacedCall, readonly Claim[]>,
  isInRender: (place: Place) => boolean,
): KeptValue[] {
  const updated = (old: KeptValue | undefined, users: readonly Assignment[]): KeptValue => {
    const present = users
      .flatMap(({ placed }) => claims.get(placed) ?? [])
      .filter(({ value }) => !value || value === old);
    const idOf = (place: Place): string => toJson({ ...place, isCurrent: undefined });
    const ids = new Set(present.map(({ place }) => idOf(place)));
    const earlier = (old?.places ?? [])
      .filter((place) => !ids.has(idOf(place)))
      .map((place) => (isRenamed || isInRender(place) ? { ...place, isCurrent: false } : place));
    const versions = [
      ...new Map(
        users.map(({ version }): [string, Version] => [version.basis, { ...version, preview: undefined }]),
      ).values(),
    ];
    const others = old?.versions.filter(({ basis }) => versions.every((version) => version.basis !== basis)) ?? [];
    return {
      places: [
        ...present.map(({ place }) => place),
        ...[...groupBy(earlier, describe).values()].flatMap((places) => places.slice(0, MOST_OLD_PLACES)),
      ],
      versions: [...versions, ...others.slice(0, MOST_OLD_VERSIONS)],
    };
  };
  const users = groupBy(assignments, ({ value }) => value);
  return [
    ...values.map((value) => updated(value, users.get(value) ?? [])),
    ...(users.get(undefined) ?? []).map((assignment) => updated(undefined, [assignment])),
  ];
}

/**
 * A preview changes nothing that the Application has. What it makes is stored all the same, since Argo CD may sync
 * the output that it has cached for that commit.
 */
export function previewedValues(
  { values }: StateRecord,
  assignments: readonly Assignment[],
  claims: ReadonlyMap<PlacedCall, readonly Claim[]>,
  revision: string,
): KeptValue[] {
  const own = groupBy(
    assignments.filter(({ origin, version }) => origin === 'made' || version.preview),
    ({ value }) => value,
  );
  const marked = ({ version, signature }: Assignment): Version => {
    const revisions = [...new Set([...(version.preview?.revisions ?? []), revision])].slice(-MOST_OLD_VERSIONS);
    return { ...version, preview: { call: signature, revisions } };
  };
  const old = values.map((value) => {
    const added = own.get(value)?.map(marked) ?? [];
    const others = groupBy(
      value.versions.filter(({ id }) => added.every((version) => version.id !== id)),
      ({ preview }) => !preview,
    );
    return {
      ...value,
      versions: [...(others.get(true) ?? []), ...[...added, ...(others.get(false) ?? [])].slice(0, MOST_OLD_VERSIONS)],
    };
  });
  const added = (own.get(undefined) ?? []).map((assignment) => ({
    places: (claims.get(assignment.placed) ?? []).map(({ place }) => ({ ...place, isCurrent: false })),
    versions: [marked(assignment)],
  }));
  const evicted = old.filter(({ versions }) => versions.every(({ preview }) => preview)).slice(0, -MOST_PREVIEWED);
  return [...old.filter((value) => !evicted.includes(value)), ...added];
}

/** What a preview made is the Application's own once it has been synced to that revision. */
export function withSyncedPreviews(record: StateRecord, synced: readonly string[]): StateRecord {
  const isSynced = ({ preview }: Version): boolean =>
    preview?.revisions.some((revision) => synced.includes(revision)) === true;
  const values = record.values.map(({ places, versions }) => ({
    places,
    versions: [
      ...versions.filter(isSynced).map((version) => ({ ...version, preview: undefined })),
      ...versions.filter((version) => !isSynced(version)),
    ],
  }));
  return { ...record, values };
}
