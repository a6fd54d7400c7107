import { annotation } from '../manifest/identity.ts';
import type { KubeObject } from '../manifest/value.ts';

export const HOOK = 'argocd.argoproj.io/hook';

const ARGO_PHASES = /\b(?:PreSync|Sync|PostSync|SyncFail|PreDelete|PostDelete)\b/;
const HELM_PHASES = /\b(?:pre|post)-(?:install|upgrade|delete)\b/;

/** A hook for no phase that Argo CD runs: `Skip`, or one of Helm's tests and rollbacks. */
export function isNeverApplied(object: KubeObject): boolean {
  const [argo = '', helm = ''] = [HOOK, 'helm.sh/hook'].map((key) => annotation(object, key));
  return argo === 'Skip' || (isHook(object) && !ARGO_PHASES.test(argo) && !HELM_PHASES.test(helm));
}

export function isHook(object: KubeObject): boolean {
  const helmHook = annotation(object, 'helm.sh/hook') ?? 'crd-install';
  return annotation(object, 'argocd.argoproj.io/hook') !== undefined || helmHook !== 'crd-install';
}
