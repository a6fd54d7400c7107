import { readDocuments } from '../manifest/documents.ts';
import { type Path, valueAt } from '../manifest/path.ts';
import type { Manifest } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';
import { type Field, fieldFinder, formatField, type Spot } from './compare/spots.ts';

/** A whole render as it is remembered: what Helm made, before any rule, and where it generated something. */
export type Snapshot = readonly (Manifest & { readonly generated: readonly Path[] })[];

export function writeSnapshot(snapshot: Snapshot): string {
  return snapshot.map(({ object, origin, generated }) => `${toJson({ origin, generated, object })}\n`).join('');
}

/** Takes only what `writeSnapshot` gave. */
export function readSnapshot(text: string): Snapshot {
  return readDocuments(text, 'a remembered render').map(({ value }) => value as unknown as Snapshot[number]);
}

export function generatedFields(snapshot: Snapshot): Field[] {
  return snapshot.flatMap((manifest) =>
    manifest.generated.map((path) => ({ manifest, path, value: valueAt(manifest.object, path) ?? null })),
  );
}

/** Finds a spot's field in the snapshot, if it was generated there too, and not set by the user. */
export function generatedFieldFinder(
  manifests: readonly Manifest[],
  snapshot: Snapshot,
): (spot: Spot) => Field | undefined {
  const find = fieldFinder(manifests, snapshot);
  const generated = new Set(generatedFields(snapshot).map(formatField));
  return (spot) => {
    const field = find(spot);
    return field && generated.has(formatField(field)) ? field : undefined;
  };
}
