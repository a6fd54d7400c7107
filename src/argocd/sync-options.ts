import { annotation } from '../manifest/identity.ts';
import type { KubeObject } from '../manifest/value.ts';

export const SYNC_OPTIONS = 'argocd.argoproj.io/sync-options';

export function syncOptionsOf(object: KubeObject): string[] {
  const options = annotation(object, SYNC_OPTIONS) ?? '';
  return options
    .split(',')
    .map((option) => option.trim())
    .filter(Boolean);
}
