import { annotation, groupKindOf } from '../manifest/identity.ts';
import { valueAt } from '../manifest/path.ts';
import { type Fields, isFields, isZero, type KubeObject, type Value } from '../manifest/value.ts';
import { LAST_APPLIED } from '../rules/last-applied.ts';
import { INSTALLATION_ID, TRACKING_ID, TRACKING_LABELS } from './tracking.ts';

/** The desired and the last applied form of an object, without what is not Git's to say. */
export function comparable(
  desired: KubeObject,
  applied: Fields,
  live: KubeObject,
): { desired: KubeObject; applied: Fields } {
  // Argo CD adds its tracking label, and where it tracks by label it overwrites the chart's.
  const isGits = (label: string): boolean =>
    annotation(live, TRACKING_ID) !== undefined && valueAt(desired, ['metadata', 'labels', label]) !== undefined;
  const ignored = {
    labels: TRACKING_LABELS.filter((label) => !isGits(label)),
    annotations: [TRACKING_ID, INSTALLATION_ID, LAST_APPLIED],
  };

  function reduce(object: Fields, isDesired: boolean): Fields {
    const metadata = without(object.metadata, ['namespace', 'creationTimestamp']);
    // These two are compared key by key, whichever side lacks the map: others always add to them.
    for (const [name, keys] of Object.entries(ignored)) {
      const entries = without(metadata[name], keys);
      metadata[name] = isDesired || !isZero(entries) ? entries : null;
    }
    const body = { ...without(object, ['status']), metadata };
    return groupKindOf(desired) === 'Secret' ? withStringDataMerged(body) : body;
  }

  const type = { apiVersion: live.apiVersion, kind: live.kind };
  return { desired: { ...reduce(desired, true), ...type }, applied: reduce(applied, false) };
}

function without(map: Value | undefined, keys: readonly string[]): Fields {
  return Object.fromEntries(Object.entries(isFields(map) ? map : {}).filter(([key]) => !keys.includes(key)));
}

/** The server stores `stringData` in `data`, over a key of the same name. */
function withStringDataMerged(secret: Fields): Fields {
  const { stringData, ...rest } = secret;
  if (!isFields(stringData)) return secret;
  const encoded = Object.entries(stringData).map(([key, value]): [string, Value] => [
    key,
    typeof value === 'string' ? Buffer.from(value).toString('base64') : value,
  ]);
  return { ...rest, data: { ...without(secret.data, []), ...Object.fromEntries(encoded) } };
}
