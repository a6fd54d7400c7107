import { type Location, UnflapError } from '../support/errors.ts';
import { type Document, readDocuments } from './documents.ts';
import { joinedAt, markJoined, refuseJoined } from './joined.ts';
import { isFields, type KubeObject, type Manifest, type Value } from './value.ts';

/** Reads a stream of YAML documents or JSON objects as Argo CD does. `file` names it in errors and origins. */
export function readManifests(text: string, file = 'input'): Manifest[] {
  return toManifests(readDocuments(text, file));
}

/** Reads objects as `kubectl get` prints them. */
export function readLiveManifests(text: string, file: string): Manifest[] {
  const documents = readDocuments(text, file);
  refuseJoined(documents.map(({ value }) => value));
  return toManifests(documents);
}

/** A reader for several similar renders. It parses a repeated document once, and returns the same object for it. */
export function repeatedReader(file: string): (text: string) => Manifest[] {
  const parsed = new Map<string, Value>();
  return (text) => toManifests(readDocuments(text, file, parsed));
}

/** Checks that each document is a Kubernetes object, and flattens Lists. */
export function toManifests(documents: readonly Document[]): Manifest[] {
  return documents.flatMap(({ value, origin }) => flatten(value, origin, 'the document'));
}

function flatten(value: Value, origin: Location, what: string): Manifest[] {
  const reject = (problem: string): UnflapError =>
    new UnflapError('invalid-manifest', `${what} is not a Kubernetes object: ${problem}`, origin);

  if (!isFields(value)) throw reject('it is not a map');
  if (typeof value.kind !== 'string' || !value.kind) throw reject('it has no "kind"');
  // Argo CD takes any kind with these items for a List.
  if (Array.isArray(value.items)) {
    for (const item of value.items) markJoined(item, joinedAt(value));
    return value.items.flatMap((item, index) => flatten(item, origin, `items[${index}] of the ${value.kind}`));
  }
  if (value.items === null && !('spec' in value || 'status' in value)) return [];
  if (typeof value.apiVersion !== 'string' || !value.apiVersion) throw reject(`this ${value.kind} has no "apiVersion"`);
  if (value.metadata != null && !isFields(value.metadata))
    throw reject(`the metadata of this ${value.kind} is not a map`);
  return [{ object: value as KubeObject, origin }];
}
