import { statSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '../support/atomic-write.ts';
import { attempt } from '../support/attempt.ts';
import { cacheFolder } from '../support/disk-cache.ts';
import { readText } from '../support/files.ts';
import { unrecorded } from '../support/outside-inputs.ts';

const A_MINUTE_MS = 60_000;

interface Freshness<T> {
  readonly lifetimeMs?: number;
  /** Returns false to fetch again although the cached answer has not expired. */
  readonly holds?: (kept: T) => boolean;
}

/** Caches an answer from the cluster briefly, on disk, for all the sidecar's processes. Cache errors are ignored. */
export async function recent<T>(
  name: string,
  fetch: () => Promise<T>,
  { lifetimeMs = A_MINUTE_MS, holds = (): boolean => true }: Freshness<T> = {},
): Promise<T> {
  const file = join(cacheFolder(), 'cluster', `${name}.json`);
  const kept = attempt(() =>
    Date.now() - statSync(file).mtimeMs < lifetimeMs ? (JSON.parse(unrecorded(() => readText(file))) as T) : undefined,
  );
  if (kept !== undefined && holds(kept)) return kept;
  const answer = await fetch();
  attempt(() => writeAtomically(file, JSON.stringify(answer)));
  return answer;
}
