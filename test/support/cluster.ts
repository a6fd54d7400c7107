import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { runProgram } from './program.ts';
import { asArguments, freePort, serverGroup } from './servers.ts';
import { requireTool, type ToolName } from './tools.ts';

export type ClusterVersion = '1.33' | '1.34';
export type Cluster = Awaited<ReturnType<typeof startCluster>>;
export type ClusterClient = ReturnType<typeof connectToCluster>;

/** Plain data, so that another process can connect. */
export interface ClusterAddress {
  url: string;
  token: string;
  folder: string;
}

export const clusterTools = (version: ClusterVersion): ToolName[] => ['etcd', `apiserver-${version}`, 'kubectl'];

/** The administrator's access. */
export function connectToCluster(address: ClusterAddress) {
  const { url, token, folder } = address;
  const [kubeconfig, caFile] = [join(folder, 'kubeconfig'), join(folder, 'apiserver.crt')];

  const request = (method: string, path: string, body?: unknown, contentType = 'application/json') =>
    // biome-ignore lint/suspicious/noExplicitAny: tests reach into any part of the answer
    new Promise<{ status: number; body: any }>((resolve, reject) => {
      const headers = { authorization: `Bearer ${token}`, 'content-type': contentType };
      httpsRequest(url + path, { method, headers, ca: readFileSync(caFile) }, async (response) => {
        const text = Buffer.concat(await response.toArray()).toString();
        resolve({ status: response.statusCode ?? 0, body: text.startsWith('{') ? JSON.parse(text) : text });
      })
        .on('error', reject)
        .end(body === undefined || typeof body === 'string' ? body : JSON.stringify(body));
    });

  /** The answer to a request that must succeed. */
  async function call(...args: Parameters<typeof request>) {
    const { status, body } = await request(...args);
    if (status >= 300) throw new Error(`${args[0]} ${args[1]}: ${status} ${body.message ?? body}`);
    return body;
  }

  const kubectl = (args: string[], input?: string) =>
    runProgram(requireTool('kubectl'), args, {
      input,
      env: { KUBECONFIG: kubeconfig, KUBECACHEDIR: join(folder, 'cache') },
    });

  return { address, url, caFile, kubeconfig, request, call, kubectl };
}

/** A real etcd and kube-apiserver on loopback, with RBAC and no controllers. Call `stop` when done. */
export async function startCluster(version: ClusterVersion) {
  const [clientPort, peerPort, port] = [await freePort(), await freePort(), await freePort()];
  const [etcdUrl, peerUrl] = [`http://127.0.0.1:${clientPort}`, `http://127.0.0.1:${peerPort}`];
  const url = `https://127.0.0.1:${port}`;
  const token = randomUUID();
  const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ type: 'pkcs1', format: 'pem' });
  const servers = serverGroup({
    'tokens.csv': `${token},admin,admin,system:masters\n`,
    'accounts.key': key,
    kubeconfig: JSON.stringify({
      'current-context': 'test',
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'admin' } }],
      clusters: [{ name: 'test', cluster: { server: url, 'certificate-authority': 'apiserver.crt' } }],
      users: [{ name: 'admin', user: { token } }],
    }),
  });
  const client = connectToCluster({ url, token, folder: servers.folder });

  const answers = async (path: string) =>
    existsSync(client.caFile) && (await client.request('GET', path).catch(() => undefined))?.status === 200;

  const startEtcd = () =>
    servers.start('etcd', {
      program: requireTool('etcd'),
      args: asArguments({
        'data-dir': 'etcd',
        'listen-client-urls': etcdUrl,
        'advertise-client-urls': etcdUrl,
        'listen-peer-urls': peerUrl,
        'initial-advertise-peer-urls': peerUrl,
        'initial-cluster': `default=${peerUrl}`,
        'unsafe-no-fsync': true,
      }),
    });

  async function startApiServer() {
    await servers.start('kube-apiserver', {
      program: requireTool(`apiserver-${version}`),
      args: asArguments({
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
        'enable-aggregator-routing': true,
        'allow-privileged': true,
        'disable-admission-plugins': 'ServiceAccount,MutatingAdmissionWebhook,ValidatingAdmissionWebhook',
      }),
    });
    await servers.ready(
      'kube-apiserver',
      async () => (await answers('/readyz')) && answers('/api/v1/namespaces/default'),
    );
  }

  try {
    await startEtcd();
    await startApiServer();
  } catch (error) {
    await servers.stop();
    throw error;
  }
  return {
    ...client,
    /** Takes the API server away. etcd keeps the data for `startApiServer`. */
    stopApiServer: () => servers.kill('kube-apiserver'),
    startApiServer,
    stop: servers.stop,
  };
}

/** What a pod that runs as this service account finds mounted, and in its environment. The account is created if need be. */
export async function serviceAccount(cluster: ClusterClient, namespace: string, name: string) {
  const accounts = `/api/v1/namespaces/${namespace}/serviceaccounts`;
  await cluster.request('POST', '/api/v1/namespaces', { metadata: { name: namespace } });
  await cluster.request('POST', accounts, { metadata: { name } });
  const { status } = await cluster.call('POST', `${accounts}/${name}/token`, { spec: { expirationSeconds: 86_400 } });
  const { hostname, port } = new URL(cluster.url);
  return {
    files: { token: status.token as string, 'ca.crt': readFileSync(cluster.caFile) },
    env: { KUBERNETES_SERVICE_HOST: hostname, KUBERNETES_SERVICE_PORT: port },
  };
}
