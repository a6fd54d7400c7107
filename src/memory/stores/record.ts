import { gunzipSync, gzipSync } from 'node:zlib';
import * as v from 'valibot';
import { UnflapError } from '../../support/errors.ts';
import { limits } from '../../support/limits.ts';

const FORMAT = 1;
const HEADER = /^unflap state (\d+)\n/;

const identity = v.object({ app: v.string(), namespace: v.string(), chart: v.string(), release: v.string() });
const time = v.pipe(v.number(), v.minValue(-8e15), v.maxValue(8e15));
const entry = v.object({
  kind: v.string(),
  namespace: v.string(),
  name: v.string(),
  key: v.string(),
  value: v.string(),
  /** Tells entries of one key apart: the user's password under a salted hash, or the length of a successor. */
  basis: v.optional(v.string()),
});
const certificate = v.object({ field: v.string(), notBefore: time, notAfter: time });

const render = v.object({
  /** Stands for the Application's own inputs. */
  inputs: v.string(),
  /** Stands for those, and for all else that Helm was given. Empty once the render has to be checked again. */
  request: v.string(),
  /** Renders with the same objects share one snapshot. */
  snapshot: v.object({
    id: v.pipe(v.string(), v.regex(/^[\da-f]+$/)),
    parts: v.pipe(v.number(), v.integer(), v.minValue(1), v.maxValue(1000)),
  }),
  certificates: v.array(certificate),
  /** Where it has certificates: the generated fields that no lookup holds steady, which renewing them changes too. */
  unheld: v.array(v.string()),
  servedAt: time,
});

const record = v.object({
  identity,
  owner: v.object({ project: v.string(), repo: v.string() }),
  /** What answers lookups. */
  values: v.array(entry),
  /** The most recently served first. */
  renders: v.array(render),
  movedTo: v.optional(identity),
});

/** One key of a Secret or a ConfigMap, with its value as an API server serves it. */
export type Entry = v.InferOutput<typeof entry>;
export type Certificate = v.InferOutput<typeof certificate>;
export type Render = v.InferOutput<typeof render>;
/** All that is remembered of one identity, apart from its snapshots. */
export type StateRecord = v.InferOutput<typeof record>;

/** The format's version, then gzip, whose checksum shows damage. */
export function seal(text: string): Buffer {
  return Buffer.concat([Buffer.from(`unflap state ${FORMAT}\n`), gzipSync(text, { level: 2 })]);
}

/** `where` names the place in errors. */
export function unseal(bytes: Buffer, where: string): string {
  const [header = '', format] = HEADER.exec(bytes.toString('latin1', 0, 32)) ?? [];
  if (Number(format) > FORMAT) {
    throw new UnflapError(
      'state',
      `${where} is in format ${format}, from a newer unflap; this one reads format ${FORMAT}`,
    );
  }
  if (Number(format) !== FORMAT) throw damaged(where);
  try {
    return gunzipSync(bytes.subarray(header.length), {
      maxOutputLength: limits.inputBytes,
      chunkSize: 2 ** 18,
    }).toString();
  } catch {
    throw damaged(where);
  }
}

export function parseRecord(bytes: Buffer, where: string): StateRecord {
  const text = unseal(bytes, where);
  try {
    return v.parse(record, JSON.parse(text));
  } catch {
    throw damaged(where);
  }
}

export function damaged(where: string): UnflapError {
  const remedy = 'restore it from a backup, or give up its values with "unflap state forget"';
  return new UnflapError('state', `${where} is damaged; ${remedy}`);
}
