import type { KubernetesClient } from '../kubernetes/client.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';

/** Options that run programs stay behind: the cluster does not decide what runs on the user's machine. */
const HARMLESS_BUILD_OPTIONS = /--enable[-_]helm(?=\s|$)|--load[-_]restrictor[= ]+\w+/g;

/** How this Argo CD renders, as the variables that tell unflap so. What the caller may not read is left out. */
export async function installationVariables(
  client: KubernetesClient,
  namespace: string,
): Promise<Record<string, string | undefined>> {
  const read = async (api: string, path: string): Promise<Value> =>
    (
      await client.request('GET', `${api}/namespaces/${encodeURIComponent(namespace)}/${path}`, {
        tolerate: [403, 404],
      })
    ).body;
  const [config, deployments] = await Promise.all([
    read('/api/v1', 'configmaps/argocd-cm'),
    read('/apis/apps/v1', 'deployments?labelSelector=app.kubernetes.io/component%3Drepo-server'),
  ]);
  const containers = listAt(deployments, ['items', 0, 'spec', 'template', 'spec', 'containers']);
  const repoServer = containers.find((container) => stringAt(container, ['name'])?.endsWith('repo-server'));
  return {
    UNFLAP_ARGOCD_VERSION: /argocd:(v\d+\.\d+\.\d+)/.exec(stringAt(repoServer, ['image']) ?? '')?.[1],
    UNFLAP_KUSTOMIZE_BUILD_OPTIONS: stringAt(config, ['data', 'kustomize.buildOptions'])
      ?.match(HARMLESS_BUILD_OPTIONS)
      ?.join(' '),
  };
}
