import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer as createProxy, type RequestListener } from 'node:http';
import { createServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { inClusterClient } from '../../src/kubernetes/in-cluster.ts';
import { loadKubeconfig } from '../../src/kubernetes/kubeconfig.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith } from '../support/needs.ts';
import { folderWith } from '../support/run.ts';

describeWith(clusterTools('1.34'), 'the clients for a cluster', () => {
  let cluster: Cluster;
  beforeAll(async () => {
    cluster = await startCluster('1.34');
  });
  afterAll(() => cluster?.stop());

  /** Answers each request with the next handler, and then with success. It borrows the API server's certificate. */
  async function scripted(...handlers: RequestListener[]) {
    const cert = readFileSync(cluster.caFile);
    const seen = { tokens: [] as unknown[], connections: 0 };
    const server = createServer(
      { cert, key: readFileSync(cluster.caFile.replace(/crt$/, 'key')) },
      (request, response) => {
        seen.tokens.push(request.headers.authorization);
        (handlers.shift() ?? answer(200))(request, response);
      },
    ).on('connection', () => seen.connections++);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close().closeAllConnections());
    const account = folderWith({ 'ca.crt': cert, token: 'first\n' });
    const port = String((server.address() as AddressInfo).port);
    const env = {
      KUBERNETES_SERVICE_HOST: '127.0.0.1',
      KUBERNETES_SERVICE_PORT: port,
      UNFLAP_SERVICE_ACCOUNT_DIR: account,
    };
    return { env, seen, account };
  }
  const answer =
    (status: number, headers = {}): RequestListener =>
    (_, response) =>
      response.writeHead(status, headers).end('{"message":"as scripted"}');

  test('a request outlasts lost connections and overload', async () => {
    const { env, seen } = await scripted((request) => request.socket.destroy(), answer(503), answer(429));
    expect(await inClusterClient(env).request('GET', '/')).toMatchObject({ status: 200 });
    expect(seen.tokens).toHaveLength(4);
  });

  test.each([
    ['a refusal', answer(403)],
    ['a Retry-After past the deadline', answer(429, { 'retry-after': '600' })],
    ['such a date', answer(503, { 'retry-after': 'Fri, 01 Jan 2100 00:00:00 GMT' })],
  ])('%s ends it at once', async (_, handler) => {
    const { env, seen } = await scripted(handler);
    await expect(inClusterClient(env).request('GET', '/')).rejects.toThrow('as scripted');
    expect(seen.tokens).toHaveLength(1);
  });

  test('clients share a connection, and pick up a new token', async () => {
    const { env, seen, account } = await scripted();
    const client = inClusterClient(env);
    await client.request('GET', '/');
    writeFileSync(join(account, 'token'), 'second');
    await client.request('GET', '/');
    await inClusterClient(env).request('GET', '/');
    expect(seen).toEqual({ tokens: ['Bearer first', 'Bearer second', 'Bearer second'], connections: 1 });
  });

  const kubeconfig = (name: string, user: object, fields: object = {}) =>
    JSON.stringify({
      'current-context': name,
      contexts: [{ name, context: { cluster: 'shared', user: name } }],
      clusters: [
        { name: 'shared', cluster: { server: cluster.url, 'certificate-authority': cluster.caFile, ...fields } },
      ],
      users: [{ name, user }],
    });
  const load = (...texts: string[]) =>
    loadKubeconfig({ KUBECONFIG: texts.map((config) => join(folderWith({ config }), 'config')).join(delimiter) });
  const NAMESPACE = '/api/v1/namespaces/default';

  test('of several kubeconfig files the first wins, as with kubectl', async () => {
    const config = await load(
      kubeconfig('admin', { token: cluster.address.token }),
      kubeconfig('stranger', { token: 'wrong' }, { server: 'https://127.0.0.1:1' }),
    );
    expect((await config.client().request('GET', NAMESPACE)).status).toBe(200);
    await expect(config.client('stranger').request('GET', NAMESPACE)).rejects.toThrow('401');
    expect(() => config.client('admn')).toThrow('admin');
    await expect(load('token: [secret')).rejects.toThrow(/config: this is not a valid kubeconfig$/);
  });

  test.each(['proxy-url', 'HTTPS_PROXY'])(
    'an exec plugin logs in, through one tunnel of the proxy in %s',
    async (place) => {
      let tunnels = 0;
      const proxy = createProxy().on('connect', (_, socket) => {
        tunnels++;
        const upstream = connect(Number(new URL(cluster.url).port), '127.0.0.1');
        socket.write('HTTP/1.1 200 OK\r\n\r\n');
        socket.pipe(upstream).pipe(socket);
        onTestFinished(() => void [socket.destroy(), upstream.destroy()]);
      });
      await once(proxy.listen(0, '127.0.0.1'), 'listening');
      onTestFinished(() => void [proxy.close(), vi.unstubAllEnvs()]);
      const url = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
      for (const name of ['no_proxy', 'NO_PROXY', 'npm_config_no_proxy', 'npm_config_https_proxy', 'https_proxy'])
        vi.stubEnv(name, '');
      vi.stubEnv('HTTPS_PROXY', place === 'HTTPS_PROXY' ? url : '');
      const credential = JSON.stringify({ status: { token: cluster.address.token } });
      const exec = { command: process.execPath, args: ['--print', `'${credential}'`] };

      const client = (
        await load(kubeconfig('exec', { exec }, place === 'proxy-url' ? { 'proxy-url': url } : {}))
      ).client();
      for (const _ of [1, 2]) expect((await client.request('GET', NAMESPACE)).status).toBe(200);
      expect(tunnels).toBe(1);
    },
  );
});
