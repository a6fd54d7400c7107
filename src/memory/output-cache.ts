import { addCached, readCached } from '../support/disk-cache.ts';

export function readCachedOutput<Facts>(folder: string, key: string): (Facts & { output: Buffer }) | undefined {
  const entry = readCached(folder, key);
  const start = (entry?.indexOf('\n') ?? 0) + 1;
  return entry && { ...JSON.parse(entry.toString('utf8', 0, start)), output: entry.subarray(start) };
}

/** The other fields are stored as a line of JSON before the output. */
export function writeCachedOutput(folder: string, key: string, { output, ...facts }: { output: Buffer }): void {
  addCached(folder, key, Buffer.concat([Buffer.from(`${JSON.stringify(facts)}\n`), output]));
}
