import type { KubernetesClient } from '../../kubernetes/client.ts';
import { METADATA_ONLY } from '../../kubernetes/client.ts';
import { listAt, stringAt } from '../../manifest/path.ts';
import type { Value } from '../../manifest/value.ts';
import { messageOf, UnflapError } from '../../support/errors.ts';
import type { Key, Store, Stored } from './store.ts';

const FOLDER_LABEL = 'unflap/folder';

/** One Secret for each key. The API server's create and resourceVersion checks decide races. */
export function secretStore(client: KubernetesClient, namespace: string): Store {
  const secrets = `/api/v1/namespaces/${encodeURIComponent(namespace)}/secrets`;
  const nameOf = ({ folder, name }: Key): string => `${folder}.${name}`;
  const pathOf = (key: Key): string => `${secrets}/${nameOf(key)}`;
  const request: KubernetesClient['request'] = (...args) =>
    client.request(...args).catch((error) => {
      throw new UnflapError('state', `cannot use the state in namespace ${namespace}: ${messageOf(error)}`);
    });

  async function itemsIn(folder: string, accept?: string): Promise<(Stored & { name: string })[]> {
    const selector = encodeURIComponent(`${FOLDER_LABEL}=${folder}`);
    const { body } = await request('GET', `${secrets}?labelSelector=${selector}`, { accept });
    const nameIn = (item: Value): string => (stringAt(item, ['metadata', 'name']) ?? '').slice(folder.length + 1);
    return listAt(body, ['items']).map((item) => ({ ...storedIn(item), name: nameIn(item) }));
  }

  return {
    description: `the Secrets in namespace ${namespace} of ${client.server}`,
    cluster: { client, namespace },
    locate: (key) => `Secret ${namespace}/${nameOf(key)}`,

    async read(key) {
      const { status, body } = await request('GET', pathOf(key), { tolerate: [404] });
      return status === 404 ? undefined : storedIn(body);
    },

    async write(key, bytes, resourceVersion) {
      const labels = { 'app.kubernetes.io/managed-by': 'unflap', [FOLDER_LABEL]: key.folder };
      const metadata = { name: nameOf(key), labels, ...(resourceVersion && { resourceVersion }) };
      const body = { metadata, type: 'unflap/state', data: { state: bytes.toString('base64') } };
      const { status } = resourceVersion
        ? await request('PUT', pathOf(key), { body, tolerate: [404, 409] })
        : await request('POST', secrets, { body, tolerate: [409] });
      return status < 300;
    },

    async remove(key) {
      await request('DELETE', pathOf(key), { tolerate: [404] });
    },

    list: async (folder) => (await itemsIn(folder, METADATA_ONLY)).map(({ name }) => name),
    readAll: itemsIn,
  };
}

function storedIn(secret: Value): Stored {
  const bytes = Buffer.from(stringAt(secret, ['data', 'state']) ?? '', 'base64');
  return { bytes, version: stringAt(secret, ['metadata', 'resourceVersion']) ?? '' };
}
