import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { LRUCache } from 'lru-cache';
import { isTrackedRequest } from '../argocd/live-application.ts';
import type { DesiredState } from '../pipeline/desired-state.ts';
import { askCluster, type ClusterFacts } from '../plugin/cluster.ts';
import { contentDigest } from './archive.ts';
import type { Job } from './job.ts';
import type { OutputCache } from './output-cache.ts';
import type { Pool } from './pool.ts';
import type { SidecarSettings } from './settings.ts';
import { type Request, receive } from './upload.ts';

interface Success extends DesiredState {
  readonly result: 'success';
  /** Where the output came from, if no render was needed. */
  readonly cache: 'memory' | 'disk' | undefined;
  readonly isTracked: boolean;
}

interface Failure {
  readonly result: 'error' | 'cancelled';
  readonly error: unknown;
}

/** How one request for manifests ended. `request` is unknown where it could not be read. */
export type Outcome = (Success | Failure) & { readonly request: Request | undefined; readonly seconds: number };

export type Render = (messages: Readable, signal: AbortSignal) => Promise<Outcome>;

const MOST_CHECKSUMS = 4096;

/** Handles one request for manifests. It never throws, and leaves no file behind. */
export function renderer({ workFolder, limits }: SidecarSettings, pool: Pool, outputs: OutputCache): Render {
  // An archive of one folder stays the same, byte for byte, until a commit touches that folder.
  const contents = new LRUCache<string, string>({ max: MOST_CHECKSUMS });

  async function answer(job: Job, signal: AbortSignal): Promise<Success> {
    const { checksum, archive, cluster } = job;
    const content = contents.get(checksum) ?? (await contentDigest(archive));
    contents.set(checksum, content);
    const inputs = { request: job, cluster, content };
    const known = await outputs.find(inputs);
    const rendered = known ?? (await pool.render(job, signal));
    if (!known) outputs.keep(inputs, rendered);
    const cache = known ? 'memory' : rendered.report.isCached ? 'disk' : undefined;
    return { ...rendered, result: 'success', cache, isTracked: isTrackedRequest(cluster?.match) };
  }

  return async (messages, signal) => {
    const started = performance.now();
    const folder = join(workFolder, randomUUID());
    const archive = { file: join(folder, 'source.tgz'), mostBytes: limits.sourceBytes };
    let request: Request | undefined;
    let facts: Promise<ClusterFacts | undefined> | undefined;
    let ending: Success | Failure;
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      const received = await receive(messages, archive, (known) => {
        request = known;
        // Query the cluster while the archive arrives. An error is reported after the archive is read.
        facts = askCluster({ ...process.env, ...known.env });
        facts.catch(() => {});
      });
      ending = await answer({ ...received, archive, folder, cluster: await facts }, signal);
    } catch (error) {
      ending = { result: signal.aborted ? 'cancelled' : 'error', error };
    }
    // Clean up after answering. Anything left is removed at the next start.
    setImmediate(() => rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {}));
    return { ...ending, request, seconds: (performance.now() - started) / 1000 };
  };
}
