import { type Cluster, serviceAccount } from '../support/cluster.ts';
import { folderWith } from '../support/run.ts';

/** The environment of a pod that runs as this service account, which is created if need be. */
export async function serviceAccountEnv(cluster: Cluster, namespace: string, name: string) {
  const { files, env } = await serviceAccount(cluster, namespace, name);
  return { ...env, UNFLAP_SERVICE_ACCOUNT_DIR: folderWith(files) };
}
