import { Agent } from 'node:https';
import { isIPv6 } from 'node:net';
import { join } from 'node:path';
import { attempt } from '../support/attempt.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { readText } from '../support/files.ts';
import { unrecorded } from '../support/outside-inputs.ts';
import { timeoutSeconds } from '../support/timeout.ts';
import { clientFor, type KubernetesClient } from './client.ts';

const DEFAULT_ACCOUNT_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';

/** Shared by all clients. An idle connection is closed before a load balancer would drop it unannounced. */
const agent = new Agent({ keepAlive: true, timeout: 50_000 });

/** A client for the API server of the cluster that this pod runs in. */
export function inClusterClient(env: NodeJS.ProcessEnv = process.env): KubernetesClient {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  if (!host) throw new UnflapError('cluster', 'KUBERNETES_SERVICE_HOST is not set; is this running in a pod?');
  return clientFor({
    server: `https://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    // Leaves time to render, or to report the error before Argo CD times out.
    retryMs: (timeoutSeconds(env) * 1000) / 3,
    // The kubelet replaces both files while the pod runs.
    connection: () => ({
      agent,
      ca: accountFile(env, 'ca.crt'),
      headers: { authorization: `Bearer ${accountFile(env, 'token').trim()}` },
    }),
  });
}

/** The pod's service account, as its token names it. */
export function ownAccount(env: NodeJS.ProcessEnv): { namespace: string; name: string } {
  const [, claims = ''] = accountFile(env, 'token').split('.');
  const subject = attempt(() => JSON.parse(Buffer.from(claims, 'base64url').toString()).sub);
  const [, namespace, name] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(String(subject)) ?? [];
  if (!namespace || !name)
    throw new UnflapError(
      'cluster',
      "the pod's token is not a service account token; set UNFLAP_ARGOCD_NAMESPACE to Argo CD's namespace",
    );
  return { namespace, name };
}

function accountFile(env: NodeJS.ProcessEnv, name: string): string {
  try {
    return unrecorded(() => readText(join(env.UNFLAP_SERVICE_ACCOUNT_DIR || DEFAULT_ACCOUNT_DIRECTORY, name)));
  } catch (error) {
    const remedy = "mount the service account's token in this container, as unflap's deploy/ folder does";
    throw new UnflapError('cluster', `${messageOf(error)}; ${remedy}`);
  }
}
