import { type RequestOptions as HttpsOptions, request as httpsRequest } from 'node:https';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringAt } from '../manifest/path.ts';
import type { Value } from '../manifest/value.ts';
import { attempt } from '../support/attempt.ts';
import { messageOf, UnflapError } from '../support/errors.ts';

const IDLE_TIMEOUT_MS = 10_000;
const FIRST_PAUSE_MS = 100;
const LONGEST_PAUSE_MS = 4000;
const TRANSIENT_STATUSES = [429, 500, 502, 503, 504];
const TRANSIENT_ERRORS = [
  'ECONNREFUSED',
  'ECONNRESET',
  'EPIPE',
  'ETIMEDOUT',
  'EHOSTUNREACH',
  'ENETUNREACH',
  'EAI_AGAIN',
];

/** An `accept` header that asks for only the metadata of a list's objects. */
export const METADATA_ONLY = 'application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1';

interface RequestOptions {
  readonly body?: Value;
  readonly accept?: string;
  /** By default JSON. A patch names its kind here. */
  readonly contentType?: string;
  /** Statuses outside 2xx that are an answer rather than a failure. */
  readonly tolerate?: readonly number[];
}

interface Answer {
  readonly status: number;
  readonly body: Value;
}

/**
 * A retry can send any request twice. Give each write a name or a resourceVersion, so that it takes effect once.
 * A conflict may then come from the first attempt, so read the object again before acting on it.
 */
export interface KubernetesClient {
  /** The API server's URL. */
  readonly server: string;
  request(method: string, path: string, options?: RequestOptions): Promise<Answer>;
}

/** An API server, and how to authenticate to it. */
export interface Endpoint {
  readonly server: string;
  /** How long to keep retrying one request. */
  readonly retryMs: number;
  /** The agent and the credentials, fetched before each attempt. `wereRefused` means that cached ones got a 401. */
  connection(wereRefused: boolean): HttpsOptions | Promise<HttpsOptions>;
}

/** The API server's own refusal, for callers that can say what to do about it. */
export class ApiError extends UnflapError {
  readonly status: number;

  constructor(status: number, reason: string) {
    super('cluster', reason);
    this.status = status;
  }
}

interface Reply extends Answer {
  readonly retryAfterMs: number;
}

export function clientFor({ server, retryMs, connection }: Endpoint): KubernetesClient {
  /** Retries transient failures until the deadline, and returns the last reply. */
  async function sendWithRetries(method: string, path: string, options: RequestOptions): Promise<Answer> {
    const deadline = Date.now() + retryMs;
    let refusals = 0;
    for (let count = 0; ; count++) {
      const access = await connection(refusals > 0);
      const outcome = await send(server, method, path, options, access).catch((error: NodeJS.ErrnoException) => error);
      const hasFailed = outcome instanceof Error;
      // The token may have been rotated since it was read.
      if (!hasFailed && outcome.status === 401 && refusals++ === 0) continue;
      const isTransient = hasFailed
        ? TRANSIENT_ERRORS.includes(outcome.code ?? '')
        : TRANSIENT_STATUSES.includes(outcome.status);
      // Jitter keeps renders that failed together from retrying together.
      const backoff = Math.min(FIRST_PAUSE_MS * 2 ** count, LONGEST_PAUSE_MS) * (0.5 + Math.random() / 2);
      const pause = backoff + (hasFailed ? 0 : outcome.retryAfterMs);
      if (isTransient && Date.now() + pause < deadline) await sleep(pause);
      else if (!hasFailed) return { status: outcome.status, body: outcome.body };
      else {
        const reason = messageOf(outcome) || outcome.code;
        throw new UnflapError('cluster', `cannot reach the API server at ${new URL(server).host}: ${reason}`);
      }
    }
  }

  return {
    server,
    async request(method, path, options = {}): Promise<Answer> {
      const answer = await sendWithRetries(method, path, options);
      const { status, body } = answer;
      if (body !== null && ((status >= 200 && status < 300) || options.tolerate?.includes(status))) return answer;
      const reason = stringAt(body, ['message']) ?? 'the response is not from Kubernetes; check for a proxy in between';
      throw new ApiError(status, `the API server answered ${method} ${path} with ${status}: ${reason}`);
    },
  };
}

function send(
  server: string,
  method: string,
  path: string,
  { body, accept = 'application/json', contentType = 'application/json' }: RequestOptions,
  access: HttpsOptions,
): Promise<Reply> {
  const text = body === undefined ? '' : JSON.stringify(body);
  // Without it, Node sends the body of a DELETE as if it were the next request.
  const length = { 'content-length': Buffer.byteLength(text) };
  const headers = { ...access.headers, ...length, accept, 'content-type': contentType, 'user-agent': 'unflap' };
  // A server behind a gateway, such as Rancher's, has a path of its own.
  const url = server.replace(/\/+$/, '') + path;
  return new Promise((resolve, reject) => {
    const request = httpsRequest(url, { ...access, method, headers, timeout: IDLE_TIMEOUT_MS }, (response) => {
      const status = response.statusCode ?? 0;
      const retryAfterMs = retryAfter(response.headers['retry-after']);
      response.toArray().then((chunks) => resolve({ status, retryAfterMs, body: parse(chunks) }), reject);
    });
    request.on('timeout', () => {
      request.destroy(Object.assign(new Error(`no answer in ${IDLE_TIMEOUT_MS / 1000} s`), { code: 'ETIMEDOUT' }));
    });
    request.on('error', reject).end(text);
  });
}

/** The header holds seconds or a date. */
function retryAfter(header = '0'): number {
  return Math.max(0, (/^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now()) || 0);
}

/** `null` if the body is not JSON, as from a proxy. A proxy's 404 does not mean that the object is absent. */
function parse(chunks: Buffer[]): Value {
  return attempt(() => JSON.parse(Buffer.concat(chunks).toString())) ?? null;
}
