import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { inClusterClient, type KubernetesClient, METADATA_ONLY } from '../kubernetes/client.ts';
import { groupOf } from '../manifest/identity.ts';
import { listAt, stringAt, valueAt } from '../manifest/path.ts';
import type { KubeObject, Value } from '../manifest/value.ts';
import { writeAtomically } from '../support/atomic-write.ts';
import { attempt } from '../support/attempt.ts';
import { cacheFolder } from '../support/disk-cache.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { readText } from '../support/files.ts';
import type { CrdSource } from './settings.ts';

const CRDS = '/apis/apiextensions.k8s.io/v1/customresourcedefinitions';
const LIST_LIFETIME_MS = 60_000;

/**
 * The CRDs of the cluster that the sidecar runs in. Their list is asked for once a minute, and a CRD
 * itself only when a render has objects of its group and it has changed.
 */
export async function clusterCrds(environment: NodeJS.ProcessEnv): Promise<CrdSource> {
  const folder = join(cacheFolder(), 'crds');
  const client = inClusterClient(environment);
  // One line for each CRD: its name, and what changes when its spec does.
  const list = await cached(join(folder, 'list'), LIST_LIFETIME_MS, async () => {
    const items = listAt(await get(client, CRDS, METADATA_ONLY), ['items']);
    const field = (item: Value, name: string): Value => valueAt(item, ['metadata', name]) ?? '';
    return items.map((item) => `${field(item, 'name')} ${field(item, 'uid')}-${field(item, 'generation')}\n`).join('');
  });

  async function load(objects: readonly KubeObject[]): Promise<KubeObject[]> {
    const { readCrds, writeCrds } = await import('./compact.ts');
    const groups = new Set(objects.map(groupOf));
    const wanted = [...list.matchAll(/^([^.\s]+\.(\S+)) (\S+)$/gm)].filter(([, , group = '']) => groups.has(group));
    const crds = wanted.map(async ([, name, , revision]) => {
      const file = join(folder, `${revision}.json`);
      const text = await cached(file, Infinity, async () => {
        const crd = await get(client, `${CRDS}/${name}`);
        return writeCrds(stringAt(crd, ['kind']) === 'Status' ? [] : [crd as KubeObject]);
      });
      return readCrds(text, file);
    });
    return (await Promise.all(crds)).flat();
  }

  return { fingerprint: createHash('sha256').update(list).digest('base64'), load };
}

/** A render without the CRDs would give other bytes, so it fails instead. A CRD may be gone since the list. */
async function get(client: KubernetesClient, path: string, accept?: string): Promise<Value> {
  try {
    return (await client.request('GET', path, { accept, tolerate: path === CRDS ? [] : [404] })).body;
  } catch (error) {
    throw new UnflapError('cluster', `cannot read the CRDs that UNFLAP_CLUSTER_CRDS asks for: ${messageOf(error)}`);
  }
}

/** A cache that cannot be used only costs time. A power cut can leave a file empty. */
async function cached(file: string, lifetime: number, fetch: () => Promise<string>): Promise<string> {
  const kept = attempt(() => Date.now() - statSync(file).mtimeMs < lifetime && readText(file));
  if (kept) return kept;
  const text = await fetch();
  attempt(() => writeAtomically(file, text));
  return text;
}
