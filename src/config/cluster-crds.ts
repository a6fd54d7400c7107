import { type KubernetesClient, METADATA_ONLY } from '../kubernetes/client.ts';
import { needing } from '../kubernetes/permission.ts';
import { recent } from '../kubernetes/recent.ts';
import { groupOf } from '../manifest/identity.ts';
import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import type { KubeObject, Value } from '../manifest/value.ts';
import { digest } from '../support/digest.ts';
import type { CrdSource } from './settings.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const PERMISSION = 'get and list customresourcedefinitions.apiextensions.k8s.io';

/** Where the sidecar's cluster holds schemas of an API group: in a CRD, or in a published ConfigMap. */
export interface CrdEntry {
  readonly group: string;
  readonly path: string;
  /** Changes when the schemas do. */
  readonly revision: string;
}

/**
 * Lists the CRDs of the sidecar's cluster, cached for a minute. A change in `apiVersions` bypasses the cache: Argo CD
 * renders again as soon as the cluster serves a new API, and keeps that output for a day.
 */
export async function listOwnCrds(client: KubernetesClient, apiVersions?: readonly string[]): Promise<CrdEntry[]> {
  const apis = apiVersions && digest([...apiVersions].sort());
  const fetch = async (): Promise<{ apis?: string; entries: CrdEntry[] }> => {
    const { body } = await client.request('GET', CRDS, { accept: METADATA_ONLY }).catch(needing(PERMISSION));
    return { apis, entries: listAt(body, ['items']).map(entryOf) };
  };
  return (await recent('crds', fetch, { holds: (kept) => !apis || kept.apis === apis })).entries;
}

function entryOf(crd: Value): CrdEntry {
  const field = (name: string): string => String(valueAt(crd, ['metadata', name]));
  const name = field('name');
  const revision = `${field('uid')}-${field('generation')}`;
  return { group: name.slice(name.indexOf('.') + 1), path: `${CRDS}/${name}`, revision };
}

/** An entry is fetched only when a render has objects of its group, and once for each revision. */
export function listedCrds(client: KubernetesClient, entries: readonly CrdEntry[]): CrdSource {
  async function fetch({ path }: CrdEntry): Promise<string> {
    const { status, body } = await client.request('GET', path, { tolerate: [404] }).catch(needing(`get ${path}`));
    if (stringAt(body, ['kind']) === 'ConfigMap') return (await import('./published-crds.ts')).publishedText(body);
    // It may be gone since the list.
    return (await import('./compact.ts')).writeCrds(status === 404 ? [] : [body as KubeObject]);
  }

  async function load(objects: readonly KubeObject[]): Promise<KubeObject[]> {
    const groups = new Set(objects.map(groupOf));
    const crds = entries
      .filter(({ group }) => groups.has(group))
      .map(async (entry) => {
        const text = await recent(`crd-${entry.revision}`, () => fetch(entry), { lifetimeMs: Infinity });
        return (await import('./compact.ts')).readCrds(text, entry.path);
      });
    return (await Promise.all(crds)).flat();
  }

  return { fingerprint: digest(entries.map(({ revision }) => revision)), load };
}

/** All of a cluster's CRDs, a page at a time: together they can take hundreds of megabytes. */
export async function readClusterCrds(client: KubernetesClient): Promise<KubeObject[]> {
  const { readCrds, writeCrds } = await import('./compact.ts');
  const crds: KubeObject[] = [];
  let next = '';
  do {
    const { body } = await client.request('GET', `${CRDS}?limit=50&continue=${encodeURIComponent(next)}`);
    crds.push(...readCrds(writeCrds(listAt(body, ['items']) as KubeObject[]), CRDS));
    next = stringAt(body, ['metadata', 'continue']) ?? '';
  } while (next);
  return crds;
}
