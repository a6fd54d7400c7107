import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { MEBIBYTE } from '../limits.ts';
import { attempt } from '../sources/attempt.ts';
import { writeAtomically } from './atomic-write.ts';
import { digest } from './digest.ts';

export interface CachedOutput {
  /** The id of the snapshot that it was made from, unless the chart generates nothing. */
  readonly snapshot?: string;
  readonly output: Buffer;
}

const MOST_BYTES = 256 * MEBIBYTE;

/** Output that was cut short would prune objects, so an entry starts with its checksum. */
export function readCachedOutput(directory: string, key: string): CachedOutput | undefined {
  const path = join(directory, 'cache', key);
  const entry = attempt(() => readFileSync(path));
  if (!entry) return undefined;
  attempt(() => utimesSync(path, new Date(), new Date()));
  const start = entry.indexOf('\n') + 1;
  const [checksum, snapshot = ''] = entry.toString('latin1', 0, start).trim().split(' ');
  const output = entry.subarray(start);
  return checksum === digest([snapshot, output]) ? { snapshot, output } : undefined;
}

/** A cache that cannot be written only costs time. */
export function writeCachedOutput(directory: string, key: string, { snapshot = '', output }: CachedOutput): void {
  const header = Buffer.from(`${digest([snapshot, output])} ${snapshot}\n`);
  attempt(() => {
    writeAtomically(join(directory, 'cache', key), Buffer.concat([header, output]));
    evict(join(directory, 'cache'));
  });
}

function evict(folder: string): void {
  const entries = readdirSync(folder).map((name) => ({
    path: join(folder, name),
    stats: statSync(join(folder, name)),
  }));
  let size = 0;
  for (const { path, stats } of entries.sort((left, right) => right.stats.mtimeMs - left.stats.mtimeMs)) {
    size += stats.size;
    if (size > MOST_BYTES) rmSync(path, { force: true });
  }
}
