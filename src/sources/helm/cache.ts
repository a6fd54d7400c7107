import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { MEBIBYTE } from '../../limits.ts';
import { attempt } from '../attempt.ts';

const MOST_BYTES = 256 * MEBIBYTE;
const ENTRY = /^[\da-f]{64}\.tgz/;

/** A chart archive from the cache, or else fetched and added to it. A cache that cannot be used only costs time. */
export async function cached(key: string, fetch: () => Promise<Buffer>): Promise<Buffer> {
  const name = `${createHash('sha256').update(key).digest('hex')}.tgz`;
  const found = attempt(() => read(join(cacheFolder(), name)));
  if (found?.length) return found;
  const archive = await fetch();
  attempt(() => add(cacheFolder(), name, archive));
  return archive;
}

export function cacheFolder(): string {
  const { UNFLAP_CACHE_DIR, XDG_CACHE_HOME } = process.env;
  return UNFLAP_CACHE_DIR || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'unflap', 'charts');
}

function read(path: string): Buffer {
  attempt(() => utimesSync(path, new Date(), new Date()));
  return readFileSync(path);
}

function add(folder: string, name: string, archive: Buffer): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  evict(folder, MOST_BYTES - archive.length);
  const draft = join(folder, `${name}.${randomUUID()}`);
  try {
    writeFileSync(draft, archive, { mode: 0o600 });
    renameSync(draft, join(folder, name));
  } finally {
    rmSync(draft, { force: true });
  }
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
