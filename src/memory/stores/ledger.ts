import { isEqual, type Value } from '../../manifest/value.ts';
import type { HelmInputs } from '../../sources/renderer.ts';
import { digest } from '../../support/digest.ts';
import { UnflapError } from '../../support/errors.ts';
import { formatIdentity, type Identity, recordKey } from '../identity.ts';
import type { Snapshot } from './format-1.ts';
import { damaged, parseRecord, type StateRecord, seal, unseal } from './record.ts';
import type { Key, Store, Stored } from './store.ts';

/** A Secret holds 1 MiB. */
const MOST_BYTES = 1_000_000;
const MOST_ATTEMPTS = 100;

/** A record as it was read, and what a write over it needs. */
export interface Entry {
  readonly record?: StateRecord;
  readonly stored?: Stored;
  readonly isFormat1?: boolean;
}

/** `inputs` choose among the renders that format 1 held. */
export async function readEntry(
  store: Store,
  key: Key,
  whose: string,
  inputs?: HelmInputs,
  known?: Stored,
): Promise<Entry> {
  const where = (at: Key): string => `the state ${whose}in ${store.locate(at)}`;
  const stored = known ?? (await store.read(key));
  if (!stored) return {};
  const { format, text } = unseal(stored.bytes, where(key));
  if (format !== 1) return { stored, record: parseRecord(text, where(key)) };

  async function load({ id, parts }: Snapshot): Promise<string> {
    const keys = Array.from({ length: parts }, (_, index) => ({ folder: key.name, name: `${id}-${index}` }));
    const read = async (part: Key): Promise<Buffer> =>
      (await store.read(part))?.bytes ?? Promise.reject(damaged(where(part)));
    return unseal(Buffer.concat(await Promise.all(keys.map(read))), where(keys[0] ?? key)).text;
  }
  try {
    const { fromFormat1 } = await import('./format-1.ts');
    return { stored, isFormat1: true, record: await fromFormat1(text, where(key), load, inputs) };
  } catch (error) {
    // Another render may have moved it to the new format meanwhile.
    if ((await store.read(key))?.version === stored.version) throw error;
    return readEntry(store, key, whose, inputs);
  }
}

/** One identity's record. A change takes effect in its one write, or not at all, whenever a process dies. */
export class Ledger {
  readonly #key: Key;

  constructor(
    readonly store: Store,
    readonly identity: Identity,
  ) {
    this.#key = recordKey(identity);
  }

  get location(): string {
    return this.store.locate(this.#key);
  }

  read(inputs?: HelmInputs): Promise<Entry> {
    return readEntry(this.store, this.#key, `of ${formatIdentity(this.identity)} `, inputs);
  }

  /** Gives a digest of what is now stored, or undefined if another wrote first. An equal record is not written again. */
  async write(record: StateRecord, { record: before, stored, isFormat1 }: Entry): Promise<string | undefined> {
    if (stored && !isFormat1 && isEqual(asValue(record), asValue(before))) return digest([stored.bytes]);
    const bytes = seal(record);
    if (bytes.length > MOST_BYTES) {
      const remedy = 'import fewer objects, or split the chart among Applications';
      throw new UnflapError('state', `the state of ${formatIdentity(this.identity)} would pass 1 MB; ${remedy}`);
    }
    if (!(await this.store.write(this.#key, bytes, stored?.version))) return undefined;
    await this.#removeSnapshots();
    return digest([bytes]);
  }

  /** Calls `change` again, with the newer record, for as long as others write first. */
  async update(change: (record: StateRecord | undefined) => StateRecord | Promise<StateRecord>): Promise<StateRecord> {
    for (let attempt = 1; ; attempt++) {
      const entry = await this.read();
      const record = await change(entry.record);
      if (await this.write(record, entry)) return record;
      this.checkAttempts(attempt);
    }
  }

  checkAttempts(lostRaces: number): void {
    if (lostRaces < MOST_ATTEMPTS) return;
    throw new UnflapError('state', `the state of ${formatIdentity(this.identity)} keeps changing; try again`);
  }

  /** Reads nothing of the record, so it works on a damaged one too. False if there was none. */
  async erase(): Promise<boolean> {
    if (!(await this.store.read(this.#key))) return false;
    await this.store.remove(this.#key);
    await this.#removeSnapshots();
    return true;
  }

  /** Only a record in format 1 names any. */
  async #removeSnapshots(): Promise<void> {
    const folder = this.#key.name;
    for (const name of await this.store.list(folder)) await this.store.remove({ folder, name });
  }
}

function asValue(record: StateRecord | undefined): Value {
  return JSON.parse(JSON.stringify(record ?? null));
}
