import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';
import { ApiError, type KubernetesClient } from './client.ts';

/** One kind in one version, as the cluster serves it. */
export interface ApiResource {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly namespaced: boolean;
}

/** Aggregated discovery lists every group in one response. Before Kubernetes 1.30, the server gives the plain list. */
const AGGREGATED = 'application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList,application/json';

export function apiPath(apiVersion: string): string {
  return `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`;
}

/** The kinds that can be listed and watched, in every version. Argo CD knows of no others. */
export async function discoverResources(client: KubernetesClient): Promise<ApiResource[]> {
  const { body } = await client.request('GET', '/apis', { accept: AGGREGATED });
  const aggregated = listAt(body, ['items']).flatMap((group) =>
    listAt(group, ['versions']).flatMap((version) =>
      resourcesIn(version, `${stringAt(group, ['metadata', 'name'])}/${stringAt(version, ['version'])}`),
    ),
  );
  const listed = listAt(body, ['groups']).flatMap((group) =>
    listAt(group, ['versions']).map((version) => stringAt(version, ['groupVersion']) ?? ''),
  );
  const asked = await Promise.all(['v1', ...listed].map((apiVersion) => askFor(client, apiVersion)));
  return [...asked.flat(), ...aggregated];
}

async function askFor(client: KubernetesClient, apiVersion: string): Promise<ApiResource[]> {
  try {
    return resourcesIn((await client.request('GET', apiPath(apiVersion))).body, apiVersion);
  } catch (error) {
    // An extension server that is down, as metrics-server often is. Argo CD goes on without it too.
    if (apiVersion !== 'v1' && error instanceof ApiError && [404, 503].includes(error.status)) return [];
    throw error;
  }
}

/** The two forms of discovery name the same facts differently. */
function resourcesIn(list: Value, apiVersion: string): ApiResource[] {
  return listAt(list, ['resources'])
    .filter((resource) => ['list', 'watch'].every((verb) => listAt(resource, ['verbs']).includes(verb)))
    .map((resource) => ({
      apiVersion,
      kind: stringAt(resource, ['responseKind', 'kind']) ?? stringAt(resource, ['kind']) ?? '',
      plural: stringAt(resource, ['resource']) ?? stringAt(resource, ['name']) ?? '',
      namespaced: stringAt(resource, ['scope']) === 'Namespaced' || valueAt(resource, ['namespaced']) === true,
    }));
}
