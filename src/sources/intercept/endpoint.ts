import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { toJson } from '../../manifest/write.ts';
import { limits } from '../../support/limits.ts';

/** What to send as JSON, or undefined for "not found". */
export type Handler = (path: string, request: IncomingMessage) => Promise<{ body: unknown; type?: string } | undefined>;

/**
 * An HTTP server on loopback, for as long as `use` runs. Its URL holds a secret, because Helm sends no token over plain
 * HTTP. If the handler fails, so does `use`, with the handler's error.
 */
export async function withEndpoint<T>(handle: Handler, use: (url: string) => Promise<T>): Promise<T> {
  const secret = `/${randomUUID()}`;
  const failures: unknown[] = [];
  // A question travels in its URL.
  const server = createServer({ maxHeaderSize: limits.inputBytes }, async (request, response) => {
    const [path = ''] = (request.url ?? '').split('?');
    try {
      const answer = path.startsWith(`${secret}/`) ? await handle(path.slice(secret.length), request) : undefined;
      response.writeHead(answer ? 200 : 404, { 'content-type': answer?.type ?? 'application/json' });
      response.end(toJson(answer?.body ?? {}));
    } catch (error) {
      failures.push(error);
      response.writeHead(500).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}${secret}`).finally(() => {
      if (failures.length > 0) throw failures[0];
    });
  } finally {
    server.close().closeAllConnections();
  }
}
