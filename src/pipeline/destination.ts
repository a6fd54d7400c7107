import type { CrdSource } from '../config/settings.ts';
import type { KubernetesClient } from '../kubernetes/client.ts';
import { type ApiResource, discoverResources } from '../kubernetes/discovery.ts';
import { groupOf } from '../manifest/identity.ts';
import { stringAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { cachedIn } from '../support/cached.ts';
import type { PipelineOptions } from './options.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';

/** A cluster that Applications deploy to. Share one instance among them. */
export interface Destination {
  readonly client: KubernetesClient;
  /** Defaults for the caller's options, to render as Argo CD does for this cluster. */
  readonly options: Required<Pick<PipelineOptions, 'kubeVersion' | 'apiVersions' | 'destinationCrds'>>;
  /** Undefined for a kind or a version that the cluster does not serve. */
  resourceOf(type: Pick<KubeObject, 'apiVersion' | 'kind'>): ApiResource | undefined;
}

/** Asks for the version and the APIs now, and for each CRD once, when a render first has an object of its kind. */
export async function learnDestination(client: KubernetesClient): Promise<Destination> {
  const [version, resources] = await Promise.all([client.request('GET', '/version'), discoverResources(client)]);
  const byType = new Map(resources.map((resource) => [`${resource.apiVersion}/${resource.kind}`, resource]));
  const resourceOf: Destination['resourceOf'] = ({ apiVersion, kind }) => byType.get(`${apiVersion}/${kind}`);
  const apiVersions = [...new Set([...resources.map(({ apiVersion }) => apiVersion), ...byType.keys()])].sort();

  // A built-in kind has no CRD. Someone who may not read CRDs still gets a comparison, without their schemas.
  const crdNamed = cachedIn(new Map<string, Promise<KubeObject[]>>(), async (name) => {
    const { status, body } = await client.request('GET', `${CRDS}/${name}`, { tolerate: [403, 404] });
    return status === 200 ? [body as KubeObject] : [];
  });
  const destinationCrds: CrdSource = {
    fingerprint: apiVersions.join(),
    async load(objects) {
      const custom = objects.filter((object) => groupOf(object).includes('.') && resourceOf(object));
      const names = new Set(custom.map((object) => `${resourceOf(object)?.plural}.${groupOf(object)}`));
      return (await Promise.all([...names].map(crdNamed))).flat();
    },
  };
  const kubeVersion = stringAt(version.body, ['gitVersion']) ?? '';
  return { client, resourceOf, options: { kubeVersion, apiVersions, destinationCrds } };
}
