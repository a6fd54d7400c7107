import { argoCrd, installCrds } from '../e2e/fixture/install.ts';
import { type Cluster, serviceAccount } from '../support/cluster.ts';
import { folderWith } from '../support/run.ts';

/**
 * The environment of a pod that runs as this service account, which is created if need be. So is the Application
 * CRD, which a sidecar's cluster always has.
 */
export async function serviceAccountEnv(cluster: Cluster, namespace: string, name: string) {
  const { status } = await cluster.request(
    'GET',
    '/apis/apiextensions.k8s.io/v1/customresourcedefinitions/applications.argoproj.io',
  );
  if (status === 404) await installCrds(cluster, [argoCrd('Application')]);
  const { files, env } = await serviceAccount(cluster, namespace, name);
  return { ...env, UNFLAP_SERVICE_ACCOUNT_DIR: folderWith(files) };
}
