import { request as httpsRequest } from 'node:https';
import { join } from 'node:path';
import { stringAt } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';
import { attempt } from '../support/attempt.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { readText } from '../support/files.ts';

const DEFAULT_ACCOUNT_DIRECTORY = '/var/run/secrets/kubernetes.io/serviceaccount';
const TIMEOUT_SECONDS = 15;

/** As `accept`, it has a list come without the objects' bodies. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

interface RequestOptions {
  readonly body?: Value;
  readonly accept?: string;
  /** Statuses outside 2xx that are an answer rather than a failure. */
  readonly tolerate?: readonly number[];
}

interface Answer {
  readonly status: number;
  readonly body: Value;
}

export interface KubernetesClient {
  request(method: string, path: string, options?: RequestOptions): Promise<Answer>;
}

/** A client for the API server of the cluster that this pod runs in. */
export function inClusterClient(env: NodeJS.ProcessEnv = process.env): KubernetesClient {
  const { KUBERNETES_SERVICE_HOST: host, KUBERNETES_SERVICE_PORT: port = '443' } = env;
  if (!host) throw new UnflapError('cluster', 'KUBERNETES_SERVICE_HOST is not set; is this running in a pod?');
  const account = env.UNFLAP_SERVICE_ACCOUNT_DIR || DEFAULT_ACCOUNT_DIRECTORY;
  const ca = readText(join(account, 'ca.crt'));
  const authorization = `Bearer ${readText(join(account, 'token')).trim()}`;

  function send(method: string, path: string, { body, accept = 'application/json' }: RequestOptions): Promise<Answer> {
    const headers = { authorization, accept, 'content-type': 'application/json' };
    const signal = AbortSignal.timeout(TIMEOUT_SECONDS * 1000);
    return new Promise((resolve, reject) => {
      httpsRequest({ host, port, method, path, headers, ca, signal }, (response) => {
        const status = response.statusCode ?? 0;
        response.toArray().then((chunks) => resolve({ status, body: parse(Buffer.concat(chunks)) }), reject);
      })
        .on('error', (error) => reject(signal.aborted ? new Error(`no answer in ${TIMEOUT_SECONDS} s`) : error))
        .end(body === undefined ? undefined : JSON.stringify(body));
    });
  }

  return {
    async request(method, path, options = {}): Promise<Answer> {
      const answer = await send(method, path, options).catch((error) => {
        throw new UnflapError('cluster', `cannot reach the API server at ${host}:${port}: ${messageOf(error)}`);
      });
      const isSuccess = answer.status >= 200 && answer.status < 300;
      if (answer.body !== null && (isSuccess || options.tolerate?.includes(answer.status))) return answer;
      const reason = stringAt(answer.body, ['message']) ?? 'not a Kubernetes answer';
      throw new UnflapError('cluster', `the API server answered ${method} ${path} with ${answer.status}: ${reason}`);
    },
  };
}

/** `null` for what a proxy says in the server's place: its 404 does not mean that an object is absent. */
function parse(body: Buffer): Value {
  return attempt(() => JSON.parse(body.toString())) ?? null;
}
