import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { UnflapError } from '../support/errors.ts';

/** How long requests under way may take to finish. Kubernetes kills a pod 30 seconds after SIGTERM. */
const GRACE_MILLISECONDS = 10_000;

const causes = (setting: string): Record<string, string> => ({
  EADDRINUSE: `the port is in use; choose another with ${setting}`,
  EACCES: `the port needs privileges; choose another with ${setting}`,
  EADDRNOTAVAIL: 'this machine has no such address',
});

export interface Listener {
  readonly url: string;
  /** Takes no more requests, and resolves when those under way are answered. */
  close(): Promise<void>;
}

/** `setting` is where the user chose the port. */
export async function listen(app: RequestListener, host: string, port: number, setting = '--port'): Promise<Listener> {
  // Left alone, Node would invite a body before anything has checked its size or its sender.
  const server = createServer(app).on('checkContinue', app);
  const origin = `http://${host.includes(':') ? `[${host}]` : host}`;
  await once(server.listen(port, host), 'listening').catch(({ code = '', message }: NodeJS.ErrnoException) => {
    throw new UnflapError('io', `cannot listen on ${origin}:${port}: ${causes(setting)[code] ?? message}`);
  });
  return {
    url: `${origin}:${(server.address() as AddressInfo).port}`,
    async close() {
      // A connection that is busy now would be kept alive after its answer.
      setInterval(() => server.closeIdleConnections(), 50).unref();
      setTimeout(() => server.closeAllConnections(), GRACE_MILLISECONDS).unref();
      await once(server.close(), 'close');
    },
  };
}
