import { valueAt } from './path.ts';
import type { KubeObject } from './value.ts';

/** SOPS signs the whole document, so any rewrite would make it fail to decrypt. */
export function isEncrypted(object: KubeObject): boolean {
  return valueAt(object, ['sops', 'mac']) !== undefined;
}
