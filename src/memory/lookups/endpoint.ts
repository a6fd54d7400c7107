import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { Fields } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';
import type { Capabilities } from '../../sources/capabilities.ts';
import { discovery } from './discovery.ts';

/** A Secret or a ConfigMap, as an API server would serve it. */
export type Holder = Fields & { kind: string; metadata: Fields & { namespace: string; name: string } };

export interface Endpoint {
  /** It holds a secret, because Helm sends no token over plain HTTP. */
  readonly url: string;
  /** Whether Helm looked for this object, found or not. */
  wasAskedFor(kind: string, namespace: string, name: string): boolean;
}

const HOLDER_PATH = /^\/api\/v1(?:\/namespaces\/([^/]+))?\/(secrets|configmaps)(?:\/([^/]+))?$/;
const NOT_FOUND = { kind: 'Status', apiVersion: 'v1', status: 'Failure', reason: 'NotFound', code: 404 };

/** A cluster that holds only these objects, on loopback, for as long as `use` runs. */
export async function withEndpoint<T>(
  holders: readonly Holder[],
  capabilities: Capabilities,
  use: (endpoint: Endpoint) => Promise<T>,
): Promise<T> {
  const secret = `/${randomUUID()}`;
  const queries: Endpoint['wasAskedFor'][] = [];
  const describe = discovery(capabilities);

  function answer(target: string): unknown {
    if (!target.startsWith(`${secret}/`)) return undefined;
    const [path = '', query = ''] = target.slice(secret.length).split('?');
    const [, inNamespace, resource, named] = HOLDER_PATH.exec(path) ?? [];
    // Helm looks up a kind that it was not told of at `/api`. Only the timeout tells discovery from that.
    if (!resource) return query.includes('timeout=') || path === '/version' ? describe(path) : undefined;

    const wanted = resource === 'secrets' ? 'Secret' : 'ConfigMap';
    const matches: Endpoint['wasAskedFor'] = (kind, namespace, name) =>
      kind === wanted && namespace === (inNamespace ?? namespace) && name === (named ?? name);
    queries.push(matches);
    const items = holders.filter(({ kind, metadata }) => matches(kind, metadata.namespace, metadata.name));
    return named ? items[0] : { apiVersion: 'v1', kind: `${wanted}List`, metadata: {}, items };
  }

  const server = createServer((request, response) => {
    const body = answer(request.url ?? '');
    response.writeHead(body ? 200 : 404, { 'content-type': 'application/json' }).end(toJson(body ?? NOT_FOUND));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await use({
      url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${secret}`,
      wasAskedFor: (...object) => queries.some((matches) => matches(...object)),
    });
  } finally {
    server.close().closeAllConnections();
  }
}
