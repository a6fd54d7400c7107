import type { LiveApplication } from '../argocd/live-application.ts';
import { type CrdEntry, listOwnCrds } from '../config/cluster-crds.ts';
import type { PublishedEntry } from '../config/published-crds.ts';
import { clusterCrdsSetting } from '../config/settings.ts';
import type { KubernetesClient } from '../kubernetes/client.ts';
import { needing } from '../kubernetes/permission.ts';
import { groupBy } from '../support/group-by.ts';

/** The CRDs of the cluster that an Application deploys to: the sidecar's own, or those published for another. */
export async function destinationCrds(
  client: KubernetesClient,
  application: LiveApplication | undefined,
  apiVersions: readonly string[],
  env: NodeJS.ProcessEnv,
): Promise<CrdEntry[]> {
  const setting = clusterCrdsSetting(env);
  const own = async (apis?: readonly string[]): Promise<CrdEntry[]> =>
    setting === false ? [] : listOwnCrds(client, apis);
  if (application?.isOwnCluster) return own(apiVersions);

  const published = await publishedFor(client, env.UNFLAP_STATE_NAMESPACE, application?.cluster);
  const candidates = [...groupBy(published, ({ destination }) => destination).values()];
  const found = application ? published : bestFit([await own(apiVersions), ...candidates], apiVersions);
  return found.length === 0 && setting ? own() : found;
}

async function publishedFor(client: KubernetesClient, namespace?: string, cluster?: string): Promise<PublishedEntry[]> {
  if (!namespace) return [];
  const { listPublished } = await import('../config/published-crds.ts');
  return listPublished(client, namespace, cluster).catch(needing(`get and list configmaps in ${namespace}`));
}

/**
 * An Application that is being created is not in the cluster yet, but its first sync uses this render. So infer the
 * destination: of the clusters whose CRD groups are all among the request's APIs, take the one with the most.
 */
function bestFit(clusters: readonly CrdEntry[][], apiVersions: readonly string[]): CrdEntry[] {
  const served = new Set(apiVersions.map((apiVersion) => apiVersion.split('/')[0]));
  const size = (entries: CrdEntry[]): number => new Set(entries.map(({ group }) => group)).size;
  const fitting = clusters.filter((entries) => entries.every(({ group }) => served.has(group)));
  return fitting.sort((left, right) => size(right) - size(left))[0] ?? [];
}
