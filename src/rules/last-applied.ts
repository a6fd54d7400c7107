import { stringAt, valueAt } from '../manifest/path.ts';
import { isFields, type KubeObject } from '../manifest/value.ts';
import { toJson } from '../manifest/write.ts';

export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

/** The API server's limit on the keys and values of one object's annotations. */
export const ANNOTATION_BYTES: number = 256 * 1024;

/** Client-side apply keeps a copy of the whole object in an annotation. */
export function isTooLargeForLastApplied(object: KubeObject): boolean {
  const json = toJson(object);
  const annotations = valueAt(object, ['metadata', 'annotations']);
  const others = isFields(annotations) ? Object.entries(annotations).flat().join('') : '"annotations":{},';
  const bytes = Buffer.byteLength(json) + '\n'.length + LAST_APPLIED.length + Buffer.byteLength(others);
  // Go writes each of these as a six-byte escape.
  return bytes > ANNOTATION_BYTES || bytes + 5 * (json.match(/[<>&]/g)?.length ?? 0) > ANNOTATION_BYTES;
}

export function syncOptionsOf(object: KubeObject): string[] {
  const options = stringAt(object, ['metadata', 'annotations', SYNC_OPTIONS]) ?? '';
  return options
    .split(',')
    .map((option) => option.trim())
    .filter(Boolean);
}
