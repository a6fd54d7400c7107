import { annotation } from '../manifest/identity.ts';
import { valueAt } from '../manifest/path.ts';
import { type Fields, isEqual, isFields, isZero, type KubeObject, type Value } from '../manifest/value.ts';
import { LAST_APPLIED } from '../rules/last-applied.ts';
import { INSTALLATION_ID, TRACKING_ID, TRACKING_LABELS } from './tracking.ts';

/** An object from Git, or as it was last applied, without what Argo CD leaves out of every comparison. */
export function comparable(object: Fields, desired: KubeObject, live: KubeObject): KubeObject {
  // Argo CD adds its tracking label, and where it tracks by label it overwrites the chart's.
  const isSetInGit = (label: string): boolean =>
    annotation(live, TRACKING_ID) !== undefined && valueAt(desired, ['metadata', 'labels', label]) !== undefined;
  const ignored = {
    labels: TRACKING_LABELS.filter((label) => !isSetInGit(label)),
    annotations: [TRACKING_ID, INSTALLATION_ID, LAST_APPLIED],
  };
  const metadata = without(object.metadata, ['namespace', 'creationTimestamp', 'labels', 'annotations']);
  for (const [name, keys] of Object.entries(ignored)) {
    const stated = valueAt(object, ['metadata', name]);
    const entries = without(stated, keys);
    // Labels and annotations are compared key by key, since others add to them. An empty map counts only for labels.
    const isStatedEmpty = name === 'labels' && isEqual(stated, {});
    if (!isZero(entries) || isStatedEmpty || valueAt(live, ['metadata', name])) metadata[name] = entries;
  }
  return { ...without(object, ['status']), metadata, apiVersion: live.apiVersion, kind: live.kind };
}

function without(map: Value | undefined, keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(isFields(map) ? map : {}).filter(([key]) => !keys.includes(key)));
}
