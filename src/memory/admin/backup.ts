import * as v from 'valibot';
import { attempt } from '../../support/attempt.ts';
import { UnflapError } from '../../support/errors.ts';
import { RECORDS } from '../identity.ts';
import { unseal } from '../stores/record.ts';
import type { Key, Store, Stored } from '../stores/store.ts';

const name = v.pipe(v.string(), v.regex(/^[a-z\d][a-z\d-]*$/));
const bytes = v.pipe(v.string(), v.base64());
/** A record in format 1 keeps its renders in parts of their own. */
export const savedRecord = v.object({ name, bytes, parts: v.array(v.object({ name, bytes })) });

/** The store's own bytes, so that a record is restored in the format that it had, or as damaged as it was. */
export type SavedRecord = v.InferOutput<typeof savedRecord>;

export async function saveRecords(store: Store): Promise<SavedRecord[]> {
  const saved = (stored: Stored & { name: string }): SavedRecord['parts'][number] => ({
    name: stored.name,
    bytes: stored.bytes.toString('base64'),
  });
  const records: SavedRecord[] = [];
  for (const record of await store.readAll(RECORDS)) {
    if (attempt(() => unseal(record.bytes, '').format) !== 1) records.push({ ...saved(record), parts: [] });
    else {
      const parts = (await store.readAll(record.name)).map(saved);
      // A render may have moved it to the new format meanwhile, and removed the parts.
      const latest = (await store.read({ folder: RECORDS, name: record.name })) ?? record;
      records.push({ ...saved({ ...latest, name: record.name }), parts });
    }
  }
  return records;
}

/** A backup's record, read as a store, so that it is checked by the code that reads the real one. */
export function asStore({ name, bytes, parts }: SavedRecord, file: string): Store {
  const refuse = (): never => {
    throw new UnflapError('state', 'a backup can only be read', { file });
  };
  const find = (key: Key): string | undefined =>
    key.folder === RECORDS ? bytes : parts.find((part) => part.name === key.name)?.bytes;
  return {
    description: file,
    locate: () => `${file}, record ${name}`,
    async read(key) {
      const text = find(key);
      return text === undefined ? undefined : { bytes: Buffer.from(text, 'base64'), version: '' };
    },
    write: refuse,
    remove: refuse,
    list: refuse,
    readAll: refuse,
  };
}
