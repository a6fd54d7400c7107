import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request as forward } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { serviceAccountEnv } from '../kubernetes/account.ts';
import { type Cluster, clusterTools, startCluster } from '../support/cluster.ts';
import { describeWith } from '../support/needs.ts';
import { cliPath, folderWith, outputOf, projectRoot } from '../support/run.ts';
import { application, type Env, holder, secretIn, withLookup } from './support.ts';

const chart = { ...withLookup, 'templates/token.yaml': holder('Secret', 'token', 'stringData:\n  id: {{ uuidv4 }}') };

describeWith(['helm3', ...clusterTools('1.34')], 'state in Secrets, with only the RBAC from deploy/', () => {
  let cluster: Cluster;
  let pod: Env;
  beforeAll(async () => {
    cluster = await startCluster('1.34');
    await outputOf(cluster.kubectl(['apply', '-f', join(projectRoot, 'deploy/state/rbac.yaml')]));
    const account = await serviceAccountEnv(cluster, 'argocd', 'argocd-repo-server');
    pod = { ...account, UNFLAP_STATE_NAMESPACE: 'unflap-state' };
  });
  afterAll(() => cluster?.stop());

  /** Each has a cache of its own. */
  const replica = (name: string, files: Record<string, string> = chart) =>
    application('helm3', files, { ...pod, ARGOCD_APP_NAME: name });

  const secretCount = async () =>
    (await cluster.request('GET', '/api/v1/namespaces/unflap-state/secrets')).body.items.length;

  test('16 first renders on two replicas give one answer, and one Secret holds them through any edits', async () => {
    const replicas = [replica('race'), replica('race')];
    const before = await secretCount();
    const outputs = await Promise.all(Array.from({ length: 16 }, (_, index) => replicas[index % 2].generate()));
    expect(new Set(outputs).size).toBe(1);
    for (const count of ['2', '3']) await replicas[0].generate({ set: { replicas: count } });
    expect(await secretCount()).toBe(before + 1);

    await outputOf(replicas[0].state(['forget', 'race']));
    expect(await secretCount()).toBe(before);
    expect(secretIn(await replicas[1].generate())).not.toBe(secretIn(outputs[0]));
  });

  test('a 5 MB render that does not compress is kept', async () => {
    const blob = (index: number) =>
      holder('ConfigMap', `c${index}`, `data:\n  x: ${randomBytes(750_000).toString('base64')}`);
    const files = {
      ...chart,
      ...Object.fromEntries([0, 1, 2, 3, 4].map((index) => [`crds/${index}.yaml`, blob(index)])),
    };
    const first = await replica('large', files).generate();
    expect(first.length).toBeGreaterThan(5_000_000);
    expect((await replica('large', files).generate()) === first).toBe(true);
  });

  test('a chart that generates nothing writes nothing', async () => {
    const before = await secretCount();
    await replica('plain', withLookup).generate({ set: { password: 'mine' } });
    expect(await secretCount()).toBe(before);
  });

  test('kill -9 after any request to the store loses and rotates nothing', async () => {
    // A proxy with the API server's own certificate passes on so many requests, and then the render is killed.
    const [cert, key] = ['crt', 'key'].map((end) => readFileSync(cluster.caFile.replace(/crt$/, end)));
    let onAnswer = () => true;
    const proxy = createServer({ cert, key }, (request, response) => {
      const { method, headers } = request;
      const upstream = forward(cluster.url + request.url, { method, headers, ca: cert }, (answer) => {
        if (onAnswer()) answer.pipe(response.writeHead(answer.statusCode ?? 500, answer.headers));
        else answer.resume();
      });
      request.pipe(upstream);
    });
    await once(proxy.listen(0, '127.0.0.1'), 'listening');
    const env = { KUBERNETES_SERVICE_PORT: String((proxy.address() as AddressInfo).port), TMPDIR: folderWith() };

    async function isKilledAfter(requests: number, name: string, set: Record<string, string>) {
      const child = spawn(process.execPath, [cliPath, 'generate'], {
        ...replica(name).prepare({ set, env }),
        stdio: 'ignore',
      });
      let seen = 0;
      onAnswer = () => ++seen < requests || !child.kill('SIGKILL');
      const [, signal] = await once(child, 'exit');
      return signal === 'SIGKILL';
    }

    let requests = 1;
    for (let isKilled = true; isKilled; requests++) {
      const name = `killed-${requests}`;
      await isKilledAfter(requests, name, {});
      const first = await replica(name).generate();
      isKilled = await isKilledAfter(requests, name, { replicas: '2' });
      const [edited, again] = await Promise.all([
        replica(name).generate({ set: { replicas: '2' } }),
        replica(name).generate(),
      ]);
      expect(secretIn(edited)).toBe(secretIn(first));
      expect(again).toBe(first);
    }
    expect(requests).toBeGreaterThan(3);
    proxy.close().closeAllConnections();
  });

  test('a backup restores as the manual says', async () => {
    const first = await replica('backup').generate();
    const backup = JSON.parse(await outputOf(cluster.kubectl(['get', 'secrets', '-n', 'unflap-state', '-o', 'json'])));
    for (const { metadata } of backup.items) Object.assign(metadata, { resourceVersion: undefined, uid: undefined });
    await cluster.request('DELETE', '/api/v1/namespaces/unflap-state/secrets');
    expect(await secretCount()).toBe(0);
    await outputOf(cluster.kubectl(['create', '-f', '-'], JSON.stringify(backup)));
    expect(await replica('backup').generate()).toBe(first);
  });

  test('without permission the render fails, and says what was refused', async () => {
    const { status, stderr } = await replica('denied').attempt({ env: { UNFLAP_STATE_NAMESPACE: 'default' } });
    expect(status).toBe(2);
    expect(stderr).toMatch(/cannot \w+ resource "\w+" in API group "" in the namespace "default"/);
  });

  test('while the API server is away renders fail, and afterwards nothing has changed', async () => {
    const app = replica('outage');
    const first = await app.generate();
    await cluster.stopApiServer();
    for (const change of [{}, { set: { replicas: '2' } }]) {
      const { status, stdout, stderr } = await app.attempt({ ...change, env: { UNFLAP_TIMEOUT: '3' } });
      expect([status, stdout]).toEqual([2, '']);
      expect(stderr).toContain('cannot reach the API server');
    }
    await cluster.startApiServer();
    expect(await app.generate()).toBe(first);
    expect(secretIn(await app.generate({ set: { replicas: '2' } }))).toBe(secretIn(first));
  });
});
