import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { writeAtomically } from './atomic-write.ts';
import { attempt } from './attempt.ts';
import { DIGEST_LENGTH, digest } from './digest.ts';
import { MEBIBYTE } from './limits.ts';

const MOST_BYTES = 256 * MEBIBYTE;
/** An entry is named by a hash. Nothing else in the folder is ever removed. */
const ENTRY = /^[\da-f]{32,64}$/;

export function cacheFolder(): string {
  const { UNFLAP_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return UNFLAP_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'unflap');
}

/** An entry starts with its checksum: output that was cut short would prune objects. */
export function readCached(folder: string, name: string): Buffer | undefined {
  const path = join(folder, name);
  attempt(() => utimesSync(path, new Date(), new Date()));
  const bytes = attempt(() => readFileSync(path));
  const content = bytes?.subarray(DIGEST_LENGTH);
  return content && bytes?.toString('latin1', 0, DIGEST_LENGTH) === digest([content]) ? content : undefined;
}

/** A cache that cannot be written costs only time. */
export function addCached(folder: string, name: string, content: string | Buffer): void {
  const body = typeof content === 'string' ? Buffer.from(content) : content;
  const bytes = Buffer.concat([Buffer.from(digest([body])), body]);
  // Eviction looks at every entry, so it runs about once for each MiB that is added.
  if (Math.random() * MEBIBYTE < bytes.length) attempt(() => evict(folder, MOST_BYTES - bytes.length));
  attempt(() => writeAtomically(join(folder, name), bytes));
}

/** The least recently used go first. */
function evict(folder: string, room: number): void {
  const entries = readdirSync(folder)
    .filter((name) => ENTRY.test(name))
    .map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name)) }))
    .sort((left, right) => right.stats.mtimeMs - left.stats.mtimeMs);
  let size = 0;
  for (const { path, stats } of entries) {
    size += stats.size;
    if (size > room) rmSync(path, { force: true });
  }
}
