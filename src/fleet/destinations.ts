import { clusterKey, clusterOf, OWN_CLUSTER } from '../argocd/application.ts';
import type { KubernetesClient } from '../kubernetes/client.ts';
import type { Kubeconfig } from '../kubernetes/kubeconfig.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import type { KubeObject } from '../manifest/value.ts';
import { type Destination, learnDestination } from '../pipeline/destination.ts';
import { cachedIn, once } from '../support/cached.ts';
import { UnflapError } from '../support/errors.ts';

export interface ArgoCdPlace {
  readonly context: string;
  readonly client: KubernetesClient;
  readonly namespace: string;
}

/** Finds the context that reaches an Application's destination. Each cluster is asked about itself once. */
export function destinationFinder(
  kubeconfig: Kubeconfig,
  argoCd: ArgoCdPlace,
  contextsByDestination: Readonly<Record<string, string>> = {},
): (application: KubeObject) => Promise<Destination> {
  const given = new Map(
    Object.entries(contextsByDestination).map(([key, context]) => [clusterKey(key), kubeconfig.context(context).name]),
  );
  const urlsByName = once(() => registeredClusters(argoCd));
  const learn = cachedIn(new Map<string, Promise<Destination>>(), (context) =>
    learnDestination(context === argoCd.context ? argoCd.client : kubeconfig.client(context)),
  );

  async function contextOf(cluster: string): Promise<string | undefined> {
    if (given.has(cluster)) return given.get(cluster);
    const url = cluster.includes('://') ? cluster : (await urlsByName()).get(cluster);
    if (url === OWN_CLUSTER) return argoCd.context;
    // "argocd cluster add" names a cluster after its context.
    const matching = kubeconfig.contexts.filter(({ name, server }) =>
      url ? clusterKey(server) === url : name === cluster,
    );
    return (matching.find(({ name }) => name === argoCd.context) ?? matching[0])?.name;
  }

  return async (application) => {
    const cluster = clusterOf(application.spec) ?? '';
    const context = await contextOf(cluster);
    if (context) return learn(context);
    const remedy = `name one with --destination ${cluster}=CONTEXT`;
    throw new UnflapError('cluster', `no context in the kubeconfig reaches ${cluster}; ${remedy}`);
  };
}

/** The URL of each cluster by its name in Argo CD. Empty for someone who may not read Argo CD's Secrets. */
async function registeredClusters({ client, namespace }: ArgoCdPlace): Promise<Map<string, string>> {
  const path = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets?labelSelector=argocd.argoproj.io/secret-type%3Dcluster`;
  const { body } = await client.request('GET', path, { tolerate: [403] });
  return new Map(
    listAt(body, ['items']).map((secret) => {
      const text = (key: string): string => Buffer.from(stringAt(secret, ['data', key]) ?? '', 'base64').toString();
      return [text('name'), clusterKey(text('server'))];
    }),
  );
}
