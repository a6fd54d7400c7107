import { valueAt } from '../manifest/path.ts';
import { type Fields, isFields, type KubeObject, type Value } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** The API server's limit on the keys and values of one object's annotations. */
const ANNOTATION_BYTES = 256 * 1024;

/** Client-side apply keeps a copy of the whole object in an annotation. */
export function isTooLargeForLastApplied(object: KubeObject): boolean {
  // Serializing a CRD of a megabyte only to measure it would be slow.
  if (leastBytes(object) > ANNOTATION_BYTES) return true;
  const json = toJson(object);
  const annotations = valueAt(object, ['metadata', 'annotations']);
  const others = isFields(annotations)
    ? Object.entries(annotations)
        .flat()
        .filter((part) => typeof part === 'string')
        .join('')
    : '"annotations":{},';
  const bytes = Buffer.byteLength(json) + '\n'.length + LAST_APPLIED.length + Buffer.byteLength(others);
  // Go writes each of these as a six-byte escape.
  return bytes > ANNOTATION_BYTES || bytes + 5 * (json.match(/[<>&]/g)?.length ?? 0) > ANNOTATION_BYTES;
}

/** A lower bound on the size as JSON. It stops counting past the limit. */
function leastBytes(value: Value | undefined): number {
  if (typeof value !== 'object' || value === null) return typeof value === 'string' ? value.length + 2 : 1;
  let bytes = 2;
  for (const key in value) {
    bytes += leastBytes((value as Fields)[key]) + (Array.isArray(value) ? 0 : key.length + 3);
    if (bytes > ANNOTATION_BYTES) break;
  }
  return bytes;
}
