import { identify } from '../manifest/identity.ts';
import type { Path } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { toJson, toYaml } from '../manifest/write.ts';
import type { Address } from '../schema/address.ts';

export function jsonPointer(path: Path): string {
  return path.map((key) => `/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}

/** The part of an `ignoreDifferences` entry that names the place. */
function ignoredAt(address: Address): Record<string, string[]> {
  if (address.every((step) => typeof step !== 'object')) return { jsonPointers: [jsonPointer(address)] };
  const field = (name: string): string => `.${/^[a-z_]\w*$/i.test(name) ? name : toJson(name)}`;
  const steps = address.map((step) => {
    if (typeof step !== 'object') return typeof step === 'number' ? `[${step}]` : field(step);
    return `[]? | select(${step.map(([name, value]) => `${field(name)} == ${toJson(value)}`).join(' and ')})`;
  });
  return { jqPathExpressions: [steps.join('')] };
}

/** The YAML that has an Application leave a field alone in the diff and, unless `inSyncs` is false, in a sync. */
export function ignoreDifferencesYaml(object: KubeObject, address: Address, inSyncs = true): string {
  const { group, kind, name } = identify(object);
  const spec = {
    ignoreDifferences: [{ group, kind, name, ...ignoredAt(address) }],
    ...(inSyncs && { syncPolicy: { syncOptions: ['RespectIgnoreDifferences=true'] } }),
  };
  return toYaml({ spec });
}
