import { identify } from '../../manifest/identity.ts';
import { valueAt } from '../../manifest/path.ts';
import { type Fields, isFields, type KubeObject, type Manifest, setField } from '../../manifest/value.ts';
import type { Spot } from '../compare/spots.ts';
import { toBase64 } from '../compare/text.ts';
import type { Entry } from '../stores/record.ts';
import type { Holder } from './endpoint.ts';

/** Which key of which Secret or ConfigMap. */
export type Place = Omit<Entry, 'value' | 'basis'>;

export function placeId({ kind, namespace, name, key }: Place): string {
  return JSON.stringify([kind, namespace, name, key]);
}

export function holderId(place: Omit<Place, 'key'>): string {
  return placeId({ ...place, key: '' });
}

/** The release's own namespace is left empty, so that values can follow an Application to another one. */
function holderOf(object: KubeObject, home: string): Omit<Place, 'key'> | undefined {
  const { apiVersion, kind } = object;
  if (apiVersion !== 'v1' || (kind !== 'Secret' && kind !== 'ConfigMap')) return undefined;
  const { namespace = home, name } = identify(object);
  return { kind, namespace: namespace === home ? '' : namespace, name };
}

/** Where a lookup could find what is in this spot. */
export function placeOf({ manifest, path: [field, key, deeper], fresh }: Spot, home: string): Place | undefined {
  const holder = holderOf(manifest.object, home);
  const isKey = (field === 'data' || field === 'stringData') && typeof key === 'string' && deeper === undefined;
  return holder && isKey && typeof fresh === 'string' ? { ...holder, key } : undefined;
}

/** The keys of a Secret or a ConfigMap, with their values as an API server serves them. */
export function entriesOf(object: KubeObject, home: string): Entry[] {
  const holder = holderOf(object, home);
  if (!holder) return [];
  return ['data', 'stringData'].flatMap((field) => {
    const fields = valueAt(object, [field]);
    return Object.entries(isFields(fields) ? fields : {}).flatMap(([key, value]) =>
      typeof value === 'string' ? [{ ...holder, key, value: field === 'data' ? value : toBase64(value) }] : [],
    );
  });
}

/** Secrets and ConfigMaps that hold just these entries, and are otherwise as the chart rendered them. */
export function holdersOf(entries: readonly Entry[], manifests: readonly Manifest[], home: string): Holder[] {
  const rendered = new Map(
    manifests.flatMap(({ object }) => {
      const holder = holderOf(object, home);
      return holder ? [[holderId(holder), object] as const] : [];
    }),
  );
  const holders = new Map<string, Holder & { data: Fields }>();
  for (const entry of entries) {
    const { stringData: _, metadata, ...rest }: Fields = rendered.get(holderId(entry)) ?? {};
    const holder = holders.get(holderId(entry)) ?? {
      ...rest,
      apiVersion: 'v1',
      kind: entry.kind,
      metadata: { ...(isFields(metadata) && metadata), namespace: entry.namespace || home, name: entry.name },
      data: {},
    };
    holders.set(holderId(entry), holder);
    setField(holder.data, entry.key, entry.value);
  }
  return [...holders.values()];
}
