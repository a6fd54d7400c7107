import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Rendered } from './job.ts';
import type { Pool } from './pool.ts';
import type { SidecarSettings } from './settings.ts';
import { type Request, receive } from './upload.ts';

/** How one request for manifests ended. */
export type Outcome = {
  /** Unknown where the request could not be read. */
  readonly request: Request | undefined;
  readonly seconds: number;
} & (
  | { readonly result: 'success'; readonly rendered: Rendered; readonly isCached: boolean }
  | { readonly result: 'error' | 'cancelled'; readonly error: unknown }
);

export type Render = (messages: Readable, signal: AbortSignal) => Promise<Outcome>;

/** From a request's stream to its outcome. It never throws, and leaves no file behind. */
export function renderer({ workFolder, limits }: SidecarSettings, pool: Pool): Render {
  return async (messages, signal) => {
    const started = performance.now();
    const folder = join(workFolder, randomUUID());
    const archive = { file: join(folder, 'source.tgz'), mostBytes: limits.sourceBytes };
    let request: Request | undefined;
    const about = (): Pick<Outcome, 'request' | 'seconds'> => ({
      request,
      seconds: (performance.now() - started) / 1000,
    });
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const received = await receive(messages, archive, (known) => {
        request = known;
      });
      const rendered = await pool.render({ ...received, archive, folder }, signal);
      return { ...about(), result: 'success', rendered, isCached: false };
    } catch (error) {
      return { ...about(), result: signal.aborted ? 'cancelled' : 'error', error };
    } finally {
      // The answer does not wait for this. What it cannot remove goes at the next start.
      setImmediate(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {}));
    }
  };
}
