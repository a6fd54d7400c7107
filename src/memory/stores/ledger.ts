import { randomBytes } from 'node:crypto';
import { digest } from '../../support/digest.ts';
import { UnflapError } from '../../support/errors.ts';
import { formatIdentity, type Identity } from '../identity.ts';
import { damaged, parseRecord, type Render, type StateRecord, seal, unseal } from './record.ts';
import type { Key, Store } from './store.ts';

export const RECORDS = 'records';
/** A Secret holds 1 MiB. */
const PART_BYTES = 1_000_000;
const MOST_ATTEMPTS = 100;
/** No render that still runs stored a snapshot this long ago. */
const ABANDONED_AFTER_MS = 3_600_000;

type SnapshotId = Render['snapshot'];

export interface Update<T> {
  /** Left out where nothing is to be written. */
  readonly record?: StateRecord;
  readonly result: T;
}

/**
 * One identity's record and snapshots. A snapshot never changes, and is stored before the record names it. So a
 * change takes effect in the one write of the record, or not at all, whenever a process dies.
 */
export class Ledger {
  readonly identity: Identity;
  readonly id: string;
  readonly #store: Store;
  readonly #key: Key;
  /** Snapshots that this process stored or stopped using. No other process will come to name them. */
  readonly #disposable = new Set<string>();

  constructor(store: Store, identity: Identity) {
    this.identity = identity;
    this.id = digest([identity.app, identity.namespace, identity.chart, identity.release]);
    this.#store = store;
    this.#key = { folder: RECORDS, name: this.id };
  }

  /** Calls `change` again, with the newer record, for as long as others write first. */
  async update<T>(change: (record: StateRecord | undefined) => Promise<Update<T>>): Promise<T> {
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
      const stored = await this.#store.read(this.#key);
      const before = stored && parseRecord(stored.bytes, this.#describe(this.#key));
      const { record = before, result } = await change(before);
      if (record && record !== before) {
        const bytes = seal(JSON.stringify(record));
        if (!(await this.#store.write(this.#key, bytes, stored?.version))) continue;
      }
      const inUse = snapshotsOf(record);
      for (const id of snapshotsOf(before)) if (!inUse.has(id)) this.#disposable.add(id);
      if (this.#disposable.size > 0)
        await this.#sweep((id, age) => !inUse.has(id) && (this.#disposable.has(id) || age > ABANDONED_AFTER_MS));
      return result;
    }
    throw new UnflapError('state', `the state of ${formatIdentity(this.identity)} keeps changing; try again`);
  }

  async saveSnapshot(text: string): Promise<SnapshotId> {
    const bytes = seal(text);
    const snapshot = { id: randomBytes(8).toString('hex'), parts: Math.ceil(bytes.length / PART_BYTES) };
    this.#disposable.add(snapshot.id);
    await Promise.all(
      this.#partsOf(snapshot).map((key, index) =>
        this.#store.write(key, bytes.subarray(index * PART_BYTES, (index + 1) * PART_BYTES)),
      ),
    );
    return snapshot;
  }

  async loadSnapshot(snapshot: SnapshotId): Promise<string> {
    const keys = this.#partsOf(snapshot);
    const parts = await Promise.all(
      keys.map(async (key) => (await this.#store.read(key))?.bytes ?? Promise.reject(damaged(this.#describe(key)))),
    );
    return unseal(Buffer.concat(parts), this.#describe(keys[0] ?? this.#key));
  }

  async exists(): Promise<boolean> {
    return (await this.#store.read(this.#key)) !== undefined;
  }

  /** Reads nothing, so it works on a damaged record too. */
  async erase(): Promise<void> {
    await this.#store.remove(this.#key);
    await this.#sweep(() => true);
  }

  async #sweep(isGarbage: (snapshot: string, age: number) => boolean): Promise<void> {
    for (const { name, createdAt } of await this.#store.list(this.id)) {
      if (isGarbage(name.replace(/-\d+$/, ''), Date.now() - createdAt))
        await this.#store.remove({ folder: this.id, name });
    }
  }

  #partsOf({ id, parts }: SnapshotId): Key[] {
    return Array.from({ length: parts }, (_, index) => ({ folder: this.id, name: `${id}-${index}` }));
  }

  #describe(key: Key): string {
    return `the state of ${formatIdentity(this.identity)} in ${this.#store.locate(key)}`;
  }
}

function snapshotsOf(record: StateRecord | undefined): Set<string> {
  return new Set(record?.renders.map(({ snapshot }) => snapshot.id));
}
