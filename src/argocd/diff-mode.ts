import { annotation } from '../manifest/identity.ts';
import { listAt } from '../manifest/path.ts';
import type { KubeObject, Value } from '../manifest/value.ts';
import { syncOptionsOf } from './sync-options.ts';

export const COMPARE_OPTIONS = 'argocd.argoproj.io/compare-options';

/** How Argo CD compares: by default, with `ServerSideApply=true`, or with `ServerSideDiff=true`. */
export const DIFF_MODES = ['client-side', 'server-side-apply', 'server-side-diff'] as const;
export type DiffMode = (typeof DIFF_MODES)[number];

/** The modes in which Argo CD predicts the result of a sync by itself, without asking the cluster. */
export const PREDICTING_MODES: readonly DiffMode[] = ['client-side', 'server-side-apply'];

/** Whether the object or its Application turns the sync option on. */
export function hasSyncOption(object: KubeObject | undefined, spec: Value | undefined, option: string): boolean {
  return [...(object ? syncOptionsOf(object) : []), ...listAt(spec, ['syncPolicy', 'syncOptions'])].includes(
    `${option}=true`,
  );
}

export function optsOutOfServerSideApply(object: KubeObject): boolean {
  return syncOptionsOf(object).includes('ServerSideApply=false');
}

export function usesServerSideApply(object: KubeObject, spec: Value | undefined): boolean {
  return hasSyncOption(object, spec, 'ServerSideApply') && !optsOutOfServerSideApply(object);
}

/** An object's `ServerSideApply=false` changes how it is synced, and not how it is compared. */
export function diffModeOf(
  object: KubeObject | undefined,
  spec: Value | undefined,
  application?: KubeObject,
): DiffMode {
  const options = ((application && annotation(application, COMPARE_OPTIONS)) ?? '').split(/\s*,\s*/);
  if (options.includes('ServerSideDiff=true') && !options.includes('ServerSideDiff=false')) return 'server-side-diff';
  return hasSyncOption(object, spec, 'ServerSideApply') ? 'server-side-apply' : 'client-side';
}
