import { type ChildProcess, spawn } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { Agent, request as httpsRequest } from 'node:https';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { toolPath } from './needs.ts';
import { folderWith, run } from './run.ts';
import type { ToolName } from './tools.ts';

export type ClusterVersion = '1.33' | '1.34';
export type Cluster = Awaited<ReturnType<typeof startCluster>>;

export const clusterTools = (version: ClusterVersion): ToolName[] => ['etcd', `apiserver-${version}`, 'kubectl'];

export async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

async function kill(child: ChildProcess) {
  if (child.exitCode === null && child.signalCode === null && child.kill('SIGKILL')) await once(child, 'exit');
}

/** A real etcd and kube-apiserver on loopback, with RBAC and no controllers. Call `stop` when done. */
export async function startCluster(version: ClusterVersion) {
  const [clientPort, peerPort, port] = [await freePort(), await freePort(), await freePort()];
  const [etcdUrl, peerUrl] = [`http://127.0.0.1:${clientPort}`, `http://127.0.0.1:${peerPort}`];
  const url = `https://127.0.0.1:${port}`;
  const token = randomUUID();
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  const folder = folderWith({
    'tokens.csv': `${token},admin,admin,system:masters\n`,
    'accounts.key': key,
    kubeconfig: JSON.stringify({
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': 'apiserver.crt' } }],
      users: [{ name: 'admin', user: { token } }],
    }),
  });
  const [kubeconfig, caFile] = [join(folder, 'kubeconfig'), join(folder, 'apiserver.crt')];
  const agent = new Agent({ keepAlive: true });

  const start = (tool: ToolName, flags: Record<string, string | number>) => {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    return spawn(toolPath(tool), args, { cwd: folder, stdio: 'ignore' });
  };

  /** One request as the administrator. */
  const request = (method: string, path: string, body?: unknown, contentType = 'application/json') =>
    // biome-ignore lint/suspicious/noExplicitAny: tests reach into any part of the answer
    new Promise<{ status: number; body: any }>((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': contentType };
      httpsRequest(url + path, { method, headers, agent, ca: readFileSync(caFile) }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({ status: response.statusCode ?? 0, body: text.startsWith('{') ? JSON.parse(text) : text });
      })
        .on('error', reject)
        .end(body === undefined || typeof body === 'string' ? body : JSON.stringify(body));
    });

  const answers = async (path: string) =>
    existsSync(caFile) && (await request('GET', path).catch(() => undefined))?.status === 200;

  const etcd = start('etcd', {
    'data-dir': 'etcd',
    'listen-client-urls': etcdUrl,
    'advertise-client-urls': etcdUrl,
    'listen-peer-urls': peerUrl,
    'initial-advertise-peer-urls': peerUrl,
    'initial-cluster': `default=${peerUrl}`,
    'unsafe-no-fsync': 'true',
  });
  let apiServer: ChildProcess;

  async function stop() {
    agent.destroy();
    await Promise.all([kill(apiServer), kill(etcd)]);
  }

  async function startApiServer() {
    apiServer = start(`apiserver-${version}`, {
      'etcd-servers': etcdUrl,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'endpoint-reconciler-type': 'none',
      'secure-port': port,
      'cert-dir': '.',
      'token-auth-file': 'tokens.csv',
      'authorization-mode': 'RBAC',
      'service-account-issuer': url,
      'service-account-key-file': 'accounts.key',
      'service-account-signing-key-file': 'accounts.key',
      'service-cluster-ip-range': '127.96.0.0/16',
      // With no endpoints to route to, an APIService makes the server call nothing.
      'enable-aggregator-routing': 'true',
      'allow-privileged': 'true',
      'disable-admission-plugins': 'ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook',
    });
    const deadline = Date.now() + 150_000;
    while (!((await answers('/readyz')) && (await answers('/api/v1/namespaces/default')))) {
      if (apiServer.exitCode !== null || Date.now() > deadline) {
        await stop();
        throw new Error(`kube-apiserver ${version} did not start`);
      }
      await sleep(200);
    }
  }

  await startApiServer();
  return {
    url,
    caFile,
    kubeconfig,
    request,
    kubectl: (args: string[], input?: string) =>
      run(toolPath('kubectl'), args, { input, env: { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(folder, 'cache') } }),
    /** Takes the API server away. etcd keeps the data for `startApiServer`. */
    stopApiServer: () => kill(apiServer),
    startApiServer,
    stop,
  };
}
