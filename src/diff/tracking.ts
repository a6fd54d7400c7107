import { COMPARE_OPTIONS } from '../argocd/diff-mode.ts';
import { isHook } from '../argocd/hooks.ts';
import { annotation, identify } from '../manifest/identity.ts';
import { stringAt, valueAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { appliedFields, lastApplied } from './managers.ts';

// How Argo CD marks what it syncs, and what it leaves out of an Application's status.

export const TRACKING_ID = 'argocd.argoproj.io/tracking-id';
export const INSTALLATION_ID = 'argocd.argoproj.io/installation-id';
/** The label of Argo CD's Helm chart, and then its own default. */
export const TRACKING_LABELS = ['argocd.argoproj.io/instance', 'app.kubernetes.io/instance'];

/**
 * A key for the Application that synced a live object. Ignores a tracking label or annotation that a controller copied
 * from another object.
 */
export function applicationOf(live: KubeObject): string | undefined {
  const trackingId = annotation(live, TRACKING_ID);
  if (trackingId !== undefined) {
    const { group, kind, name, namespace } = identify(live);
    const [, application, type, where, what] = /^([^:]*):([^:]*):([^/]*)\/(.*)$/.exec(trackingId) ?? [];
    const isOwn = type === `${group}/${kind}` && what === name && where === (namespace ?? where);
    return isOwn ? `id ${application}` : undefined;
  }
  const label = TRACKING_LABELS.map((key) => stringAt(live, ['metadata', 'labels', key])).find(Boolean);
  const wasSynced = lastApplied(live) ?? appliedFields(live);
  return label && wasSynced && !valueAt(live, ['metadata', 'ownerReferences']) ? `label ${label}` : undefined;
}

/** Whether Argo CD is OutOfSync over this object once it has left Git. */
export function needsPruning(live: KubeObject): boolean {
  return !isHook(live) && !annotation(live, COMPARE_OPTIONS)?.includes('IgnoreExtraneous');
}
