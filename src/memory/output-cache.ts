import { digest } from '../support/digest.ts';
import { addCached, readCached } from '../support/disk-cache.ts';

/** Output that was cut short would prune objects, so an entry starts with its checksum. */
export function readCachedOutput<Facts>(folder: string, key: string): (Facts & { output: Buffer }) | undefined {
  const entry = readCached(folder, key);
  const start = (entry?.indexOf('\n') ?? 0) + 1;
  if (!entry || entry.toString('latin1', 0, 32) !== digest([entry.subarray(32)])) return undefined;
  return { ...JSON.parse(entry.toString('utf8', 32, start)), output: entry.subarray(start) };
}

/** `facts` are stored as JSON beside the output. */
export function writeCachedOutput(folder: string, key: string, { output, ...facts }: { output: Buffer }): void {
  const body = Buffer.concat([Buffer.from(`${JSON.stringify(facts)}\n`), output]);
  addCached(folder, key, Buffer.concat([Buffer.from(digest([body])), body]));
}
