import { messageOf } from '../../support/errors.ts';
import { type Identity, RECORDS } from '../identity.ts';
import { readEntry } from '../stores/ledger.ts';
import { DamagedError } from '../stores/record.ts';
import type { Key, Store } from '../stores/store.ts';
import { asStore, type SavedRecord } from './backup.ts';

/** `differs`: the store's own record stays, since it may hold values that were made after the backup. */
export type Restored =
  | { readonly outcome: 'restored' | 'replaced' | 'same' | 'differs'; readonly identity: Identity }
  | { readonly outcome: 'unreadable'; readonly reason: string };

interface RestoreOptions {
  /** The backup's name, for errors. */
  readonly file: string;
  /** Whether the backup wins over a sound record. */
  readonly overwrite?: boolean;
  wants(identity: Identity): boolean;
}

/** Puts back a record that is missing, damaged or was never used. Undefined for one that is not wanted. */
export async function restoreRecord(
  store: Store,
  saved: SavedRecord,
  { file, overwrite, wants }: RestoreOptions,
): Promise<Restored | undefined> {
  const key = { folder: RECORDS, name: saved.name };
  const entry = await readEntry(asStore(saved, file), key, '').catch(messageOf);
  if (typeof entry === 'string') return { outcome: 'unreadable', reason: entry };
  const identity = entry.record?.identity;
  if (!identity || !wants(identity)) return undefined;
  const bytes = Buffer.from(saved.bytes, 'base64');

  for (;;) {
    const stored = await store.read(key);
    const own = stored && (await readEntry(store, key, '', undefined, stored).catch(unlessDamaged))?.record;
    if (own && stored.bytes.equals(bytes)) return { outcome: 'same', identity };
    if (own && !own.owner.isProvisional && !overwrite) return { outcome: 'differs', identity };
    // The parts come first: the record takes effect in its one write.
    for (const part of saved.parts) await put(store, { folder: saved.name, name: part.name }, part.bytes);
    if (await store.write(key, bytes, stored?.version)) return { outcome: own ? 'replaced' : 'restored', identity };
  }
}

function unlessDamaged(error: unknown): undefined {
  if (error instanceof DamagedError) return undefined;
  throw error;
}

async function put(store: Store, key: Key, base64: string): Promise<void> {
  for (let isWritten = false; !isWritten; )
    isWritten = await store.write(key, Buffer.from(base64, 'base64'), (await store.read(key))?.version);
}
