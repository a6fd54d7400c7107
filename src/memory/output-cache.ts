import { join } from 'node:path';
import { digest } from '../support/digest.ts';
import { addCached, readCached } from '../support/disk-cache.ts';

interface CachedOutput {
  /** The id of the snapshot that it was made from, unless the chart generates nothing. */
  readonly snapshot?: string;
  readonly output: Buffer;
}

/** Output that was cut short would prune objects, so an entry starts with its checksum. */
export function readCachedOutput(directory: string, key: string): CachedOutput | undefined {
  const entry = readCached(join(directory, 'cache'), key);
  if (!entry) return undefined;
  const start = entry.indexOf('\n') + 1;
  const [checksum, snapshot = ''] = entry.toString('latin1', 0, start).trim().split(' ');
  const output = entry.subarray(start);
  return checksum === digest([snapshot, output]) ? { snapshot, output } : undefined;
}

export function writeCachedOutput(directory: string, key: string, { snapshot = '', output }: CachedOutput): void {
  const header = Buffer.from(`${digest([snapshot, output])} ${snapshot}\n`);
  addCached(join(directory, 'cache'), key, Buffer.concat([header, output]));
}
