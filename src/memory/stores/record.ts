import { randomBytes } from 'node:crypto';
import { gunzipSync, gzipSync } from 'node:zlib';
import * as v from 'valibot';
import { digest } from '../../support/digest.ts';
import { UnflapError } from '../../support/errors.ts';
import { limits } from '../../support/limits.ts';

const FORMAT = 2;
const HEADER = /^unflap state (\d+)\n/;

const text = v.string();
const texts = v.array(text);
const flag = v.optional(v.boolean());
const parts = v.array(v.picklist(['value', 'Cert', 'Key']));
export const time = v.pipe(v.number(), v.minValue(-8e15), v.maxValue(8e15));
const identity = v.object({ app: text, namespace: text, chart: text, release: text });
const owner = v.object({
  project: text,
  repo: text,
  /** The Application's uid and destination cluster. Absent until the sidecar has read the Application. */
  uid: v.optional(text),
  cluster: v.optional(text),
  /** A digest of that cluster's version and APIs, which is all that a request tells of it. */
  capabilities: v.optional(text),
  /** The values were made while Argo CD validated an Application that did not exist yet, and may never. */
  isProvisional: flag,
});
export const ownership = { identity, owner, movedTo: v.optional(identity) };

const place = v.object({
  object: text,
  field: text,
  /** The value's kind and part, such as a certificate's key. An authority is an "input" where only its certificates show. */
  role: text,
  /** Salted digests that find the place again after an edit: of the template's line, the loop's item and the text around it. */
  source: text,
  item: text,
  keys: texts,
  /** A digest of the repository and path that rendered it. */
  origin: text,
  /** The value was still here in the last render. */
  isCurrent: v.boolean(),
});

const version = v.object({
  /** Random. It seeds the version's stand-in. */
  id: text,
  /** A salted digest of the arguments that the result depends on. */
  basis: text,
  /** The count that a `rand` function was given. */
  length: v.optional(v.number()),
  result: v.object({ value: v.optional(text), Cert: v.optional(text), Key: v.optional(text) }),
  /** An imported version has only the parts that the live objects held. */
  isImported: flag,
  /** The parts that may show outside a Secret's data. */
  shown: parts,
  /** The parts that were made from a hidden value, and so stay hidden too. */
  revealing: parts,
  /** It took the place of another result, so checksums of it must change. */
  isReplacement: flag,
  /** Made for a revision that the Application does not track. `call` is a digest of the only call that may reuse it. */
  preview: v.optional(v.object({ call: text, revisions: texts })),
  certificate: v.optional(v.object({ notBefore: time, notAfter: time, renewsItself: v.boolean() })),
});

const record = v.object({
  ...ownership,
  salt: text,
  /** Never evicted, so that a rollback finds them. The newest version comes first. */
  values: v.array(v.object({ places: v.array(place), versions: v.array(version) })),
  /** What the renewed calls gave, by a digest of the rest of the output. The newest comes first. */
  renewals: v.array(v.object({ output: text, seed: text, time: text, imported: v.record(text, text) })),
  /** Live text that no result reproduces, such as a checksum. It replaces `from` for as long as the render has that. */
  pins: v.array(v.object({ object: text, field: text, from: text, to: text })),
  /** Digests of the names of the objects that have been served. */
  objects: texts,
  /** The values were forgotten on purpose, so objects that are deployed may get new ones. */
  isForgotten: flag,
  /** A decision from `state allow`. The next render that needs it uses it up. */
  permits: v.array(v.object({ field: text, to: v.picklist(['keep', 'renew', 'show']) })),
  /** The release has another name since the last render, and so may its objects. */
  isRenamed: flag,
  /** Live objects as JSON lines, until a render has read its values from them. */
  imported: v.optional(
    v.object({ objects: text, expiresAt: v.optional(time), isNew: flag, isTrusted: flag, skipsCertificates: flag }),
  ),
});

/** All that is remembered of one identity. */
export type StateRecord = v.InferOutput<typeof record>;
/** One password, key or certificate. It has a version for each set of arguments that it was made with. */
export type KeptValue = StateRecord['values'][number];
export type Owner = StateRecord['owner'];
export type Place = v.InferOutput<typeof place>;
export type Version = v.InferOutput<typeof version>;
export type Renewal = StateRecord['renewals'][number];
export type Pin = StateRecord['pins'][number];
export type Permit = StateRecord['permits'][number];

/** The format's version, then gzip, whose checksum shows damage. */
export function seal(stored: StateRecord): Buffer {
  return Buffer.concat([Buffer.from(`unflap state ${FORMAT}\n`), gzipSync(JSON.stringify(stored))]);
}

/** `where` names the place in errors. */
export function unseal(bytes: Buffer, where: string): { format: number; text: string } {
  const [header = '', format] = HEADER.exec(bytes.toString('latin1', 0, 32)) ?? [];
  if (Number(format) > FORMAT) {
    throw new UnflapError(
      'state',
      `${where} is in format ${format}, from a newer unflap; this one reads up to ${FORMAT}`,
    );
  }
  try {
    const options = { maxOutputLength: limits.inputBytes };
    return {
      format: Number(format),
      text: gunzipSync(bytes.subarray(header.length || bytes.length), options).toString(),
    };
  } catch {
    throw damaged(where);
  }
}

export function parseRecord(json: string, where: string): StateRecord {
  return parseStored(record, json, where);
}

export function parseStored<T>(schema: v.GenericSchema<unknown, T>, json: string, where: string): T {
  try {
    return v.parse(schema, JSON.parse(json));
  } catch {
    throw damaged(where);
  }
}

export class DamagedError extends UnflapError {}

export function damaged(where: string): UnflapError {
  const remedy = 'restore it from a backup, or give up its values with "unflap state forget"';
  return new DamagedError('state', `${where} is damaged; ${remedy}`);
}

export function emptyRecord({ identity, owner, movedTo }: Pick<StateRecord, keyof typeof ownership>): StateRecord {
  return { identity, owner, movedTo, salt: randomId(), values: [], renewals: [], pins: [], objects: [], permits: [] };
}

export function randomId(): string {
  return randomBytes(12).toString('hex');
}

export function objectDigest(name: string): string {
  return digest([name]).slice(0, 10);
}
