import { Ledger } from '../stores/ledger.ts';
import type { StateRecord } from '../stores/record.ts';
import type { Store } from '../stores/store.ts';
import { findRecords, matchesSelector, type Selector } from './find.ts';

/**
 * The records of Applications that no longer exist, markers among them. `existing` gives the names in
 * `ARGOCD_APP_NAME`'s form. It is asked after the store, so that a new Application's record is never taken for one.
 */
export async function findOrphans(
  store: Store,
  selector: Selector,
  existing: () => Promise<readonly string[]>,
): Promise<{ orphans: StateRecord[]; problems: string[] }> {
  const { records, problems } = await findRecords(store, {});
  const names = new Set(await existing());
  // Values that were moved ahead of a rename wait for their Application, while the old one still exists.
  const awaited = new Set(
    records.flatMap(({ identity, movedTo }) => (movedTo && names.has(identity.app) ? movedTo.app : [])),
  );
  const isOrphan = ({ identity }: StateRecord): boolean =>
    !names.has(identity.app) && !awaited.has(identity.app) && matchesSelector(identity, selector);
  return { orphans: records.filter(isOrphan), problems };
}

export async function removeRecords(store: Store, records: readonly StateRecord[]): Promise<void> {
  for (const { identity } of records) await new Ledger(store, identity).erase();
}
