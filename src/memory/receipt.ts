import { digest } from '../support/digest.ts';
import { type Identity, recordKey } from './identity.ts';
import type { Memory } from './settings.ts';

/** What some output took from the store. */
export interface Receipt {
  readonly identity: Identity;
  /** A digest of the record as it was stored. Empty if there was none. */
  readonly record: string;
  /** When its first certificate is to be renewed. */
  readonly until?: number;
}

/** Whether output with this receipt is still right. Only the store knows if values have been forgotten or imported. */
export async function holds({ identity, record, until = Infinity }: Receipt, memory: Memory): Promise<boolean> {
  const stored = await (await memory.openStore?.())?.read(recordKey(identity));
  return Date.now() < until && record === (stored ? digest([stored.bytes]) : '');
}
