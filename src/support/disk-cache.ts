import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { writeAtomically } from './atomic-write.ts';
import { attempt } from './attempt.ts';
import { MEBIBYTE } from './limits.ts';

const MOST_BYTES = 256 * MEBIBYTE;
/** An entry is named by a hash. Nothing else in the folder is ever removed. */
const ENTRY = /^[\da-f]{32,64}$/;

export function cacheFolder(): string {
  const { UNFLAP_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return UNFLAP_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'unflap');
}

export function readCached(folder: string, name: string): Buffer | undefined {
  const path = join(folder, name);
  attempt(() => utimesSync(path, new Date(), new Date()));
  const bytes = attempt(() => readFileSync(path));
  return bytes?.length ? bytes : undefined;
}

/** A cache that cannot be written costs only time. */
export function addCached(folder: string, name: string, bytes: string | Uint8Array): void {
  attempt(() => evict(folder, MOST_BYTES - bytes.length));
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
