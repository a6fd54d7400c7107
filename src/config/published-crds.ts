import { gunzipSync, gzipSync } from 'node:zlib';
import { clusterKey } from '../argocd/application.ts';
import { type KubernetesClient, METADATA_ONLY } from '../kubernetes/client.ts';
import { listAt, stringAt } from '../manifest/path.ts';
import type { KubeObject, Value } from '../manifest/value.ts';
import { attempt } from '../support/attempt.ts';
import { digest } from '../support/digest.ts';
import { UnflapError } from '../support/errors.ts';
import { groupBy } from '../support/group-by.ts';
import { limits } from '../support/limits.ts';
import type { CrdEntry } from './cluster-crds.ts';

// Another cluster's CRDs are kept as one ConfigMap for each API group. With ConfigMaps, the publisher needs no access
// to the Secrets that hold generated values in the same namespace.

const LABEL = 'unflap/schemas-of';
const DESTINATION = 'unflap/destination';
const GROUP = 'unflap/group';
const DIGEST = 'unflap/digest';
const FILE = 'crds.json.gz';

export interface PublishedEntry extends CrdEntry {
  readonly destination: string;
  readonly digest: string;
}

const configMapsIn = (namespace: string): string => `/api/v1/namespaces/${encodeURIComponent(namespace)}/configmaps`;

/** What is published for one destination, or for all. */
export async function listPublished(
  client: KubernetesClient,
  namespace: string,
  destination?: string,
): Promise<PublishedEntry[]> {
  const selector = destination === undefined ? LABEL : `${LABEL}=${digest([clusterKey(destination)])}`;
  const path = `${configMapsIn(namespace)}?labelSelector=${encodeURIComponent(selector)}`;
  const { body } = await client.request('GET', path, { accept: METADATA_ONLY });
  return listAt(body, ['items']).map((item) => {
    const field = (...keys: string[]): string => stringAt(item, ['metadata', ...keys]) ?? '';
    return {
      group: field('annotations', GROUP),
      path: `${configMapsIn(namespace)}/${field('name')}`,
      revision: `${field('uid')}-${field('resourceVersion')}`,
      destination: field('annotations', DESTINATION),
      digest: field('annotations', DIGEST),
    };
  });
}

export function publishedText(configMap: Value): string {
  const bytes = Buffer.from(stringAt(configMap, ['binaryData', FILE]) ?? '', 'base64');
  const text = attempt(() => gunzipSync(bytes, { maxOutputLength: limits.inputBytes }).toString());
  if (text) return text;
  const name = stringAt(configMap, ['metadata', 'name']);
  throw new UnflapError('cluster', `the ConfigMap ${name} is damaged; delete it and run "unflap schemas --publish"`);
}

/** Replaces what is published for a destination. Gives the number of API groups that changed. */
export async function publishCrds(
  client: KubernetesClient,
  namespace: string,
  destination: string,
  crds: readonly KubeObject[],
): Promise<number> {
  const { writeCrds } = await import('./compact.ts');
  const key = clusterKey(destination);
  const before = await listPublished(client, namespace, key);
  const groups = groupBy(crds, (crd) => stringAt(crd, ['spec', 'group']) ?? '');
  let changes = 0;
  for (const [group, members] of groups) {
    const text = writeCrds(members);
    if (before.some((entry) => entry.group === group && entry.digest === digest([text]))) continue;
    const name = `schemas-${digest([key, group])}`;
    const metadata = {
      name,
      labels: { 'app.kubernetes.io/managed-by': 'unflap', [LABEL]: digest([key]) },
      annotations: { [DESTINATION]: key, [GROUP]: group, [DIGEST]: digest([text]) },
    };
    const body = {
      apiVersion: 'v1',
      kind: 'ConfigMap',
      metadata,
      binaryData: { [FILE]: gzipSync(text).toString('base64') },
    };
    const path = `${configMapsIn(namespace)}/${name}?fieldManager=unflap&force=true`;
    await client.request('PATCH', path, { body, contentType: 'application/apply-patch+yaml' });
    changes++;
  }
  const gone = before.filter(({ group }) => !groups.has(group));
  for (const { path } of gone) await client.request('DELETE', path, { tolerate: [404] });
  return changes + gone.length;
}
