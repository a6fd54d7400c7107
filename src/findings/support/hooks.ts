import { stringAt } from '../../manifest/path.ts';
import type { KubeObject } from '../../manifest/value.ts';

export const HOOK = 'argocd.argoproj.io/hook';

const ARGO_PHASES = /\b(?:PreSync|Sync|PostSync|SyncFail|PreDelete|PostDelete)\b/;
const HELM_PHASES = /\b(?:pre|post)-(?:install|upgrade|delete)\b/;

function hookAnnotations(object: KubeObject): (string | undefined)[] {
  return [HOOK, 'helm.sh/hook'].map((key) => stringAt(object, ['metadata', 'annotations', key]));
}

/** Argo CD does not compare a hook with the cluster. */
export function isHook(object: KubeObject): boolean {
  const [argo, helm] = hookAnnotations(object);
  return argo !== undefined || (helm !== undefined && helm !== 'crd-install');
}

/** A hook for no phase that Argo CD runs: `Skip`, or one of Helm's tests and rollbacks. */
export function isNeverApplied(object: KubeObject): boolean {
  const [argo = '', helm = ''] = hookAnnotations(object);
  return argo === 'Skip' || (isHook(object) && !ARGO_PHASES.test(argo) && !HELM_PHASES.test(helm));
}
