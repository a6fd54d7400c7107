import { type ApplicationMatch, applicationIn } from '../argocd/live-application.ts';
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
  /** The previewed revisions that have values of their own. A sync to one makes those the Application's. */
  readonly previews: readonly string[];
}

/** Whether output with this receipt is still right. Only the store knows if values have been forgotten or imported. */
export async function holds(receipt: Receipt, memory: Memory, match: ApplicationMatch | undefined): Promise<boolean> {
  const { identity, record, until = Infinity, previews } = receipt;
  if (syncedRevisionsIn(match).some((revision) => previews.includes(revision))) return false;
  const stored = await (await memory.openStore?.())?.read(recordKey(identity));
  return Date.now() < until && record === (stored ? digest([stored.bytes]) : '');
}

export function syncedRevisionsIn(match: ApplicationMatch | undefined): readonly string[] {
  return applicationIn(match)?.syncedRevisions ?? [];
}
