import type { Ledger } from '../stores/ledger.ts';
import { emptyRecord, type Permit, type StateRecord } from '../stores/record.ts';
import { nothingRemembered } from './find.ts';

/** A running Application keeps a marker, or its next render would refuse to replace the running values. */
export async function forget(ledger: Ledger): Promise<void> {
  const { record } = await ledger.read().catch(() => ({ record: undefined }));
  const isRunning = record?.owner.uid && !record.movedTo && !record.isForgotten;
  if (isRunning) await ledger.update(() => ({ ...emptyRecord(record), isForgotten: true }));
  else if (!(await ledger.erase())) throw nothingRemembered(ledger.identity);
}

/** Has certificates and their keys made anew. Returns how many there were. */
export async function forgetCertificates(ledger: Ledger): Promise<number> {
  let count = 0;
  await change(ledger, (record) => {
    count = record.values.filter(({ versions }) => versions.some(({ result }) => result.Cert)).length;
    // An imported version without parts is made again, and the checksums of its template change with it.
    const values = record.values.map(({ places, versions }) => ({
      places,
      versions: versions.map((version) =>
        version.result.Cert ? { ...version, result: {}, isImported: true, certificate: undefined } : version,
      ),
    }));
    return { ...record, values, imported: record.imported && { ...record.imported, skipsCertificates: true } };
  });
  return count;
}

export async function permit(ledger: Ledger, permits: readonly Permit[]): Promise<void> {
  const isReplaced = ({ field }: Permit): boolean => permits.some((given) => given.field === field);
  await change(ledger, (record) => ({
    ...record,
    permits: [...record.permits.filter((old) => !isReplaced(old)), ...permits],
  }));
}

function change(ledger: Ledger, edit: (record: StateRecord) => StateRecord): Promise<StateRecord> {
  return ledger.update((record) => {
    if (!record) throw nothingRemembered(ledger.identity);
    return edit(record);
  });
}
