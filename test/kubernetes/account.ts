import { readFileSync } from 'node:fs';
import type { Cluster } from '../support/cluster.ts';
import { folderWith } from '../support/run.ts';

/** The environment of a pod that runs as this service account, which is created if need be. */
export async function serviceAccountEnv(cluster: Cluster, namespace: string, name: string) {
  const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
  await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  await cluster.request('POST', accounts, { metadata: { name } });
  const { body } = await cluster.request('POST', `${accounts}/${name}/token`, { spec: {} });
  const { hostname, port } = new URL(cluster.url);
  return {
    KUBERNETES_SERVICE_HOST: hostname,
    KUBERNETES_SERVICE_PORT: port,
    UNFLAP_SERVICE_ACCOUNT_DIR: folderWith({ token: body.status.token, 'ca.crt': readFileSync(cluster.caFile) }),
  };
}
