import * as v from 'valibot';
import { readCrds } from '../../config/compact.ts';
import { listPublished, publishCrds, publishedText } from '../../config/published-crds.ts';
import { savedRecord, saveRecords } from '../../memory/admin/backup.ts';
import { matchesSelector, type Selector } from '../../memory/admin/find.ts';
import { type Restored, restoreRecord } from '../../memory/admin/restore.ts';
import { formatIdentity, type Identity } from '../../memory/identity.ts';
import type { Memory } from '../../memory/settings.ts';
import type { Store } from '../../memory/stores/store.ts';
import { writeAtomically } from '../../support/atomic-write.ts';
import { attempt } from '../../support/attempt.ts';
import { count } from '../../support/count.ts';
import { ioError, UnflapError } from '../../support/errors.ts';
import { readOperand } from '../../support/files.ts';
import { groupBy } from '../../support/group-by.ts';
import type { Outcome } from '../output.ts';
import { line, tell } from '../text/terminal.ts';
import { REFRESH } from './change.ts';

const FORMAT = 'unflap backup 1';
const backupFile = v.object({
  format: v.literal(FORMAT),
  records: v.array(savedRecord),
  /** The CRDs that were published for each destination. */
  schemas: v.array(v.object({ destination: v.string(), crds: v.array(v.string()) })),
});
type Backup = v.InferOutput<typeof backupFile>;

export async function backUp(memory: Required<Memory>, selector: Selector, file: string): Promise<Outcome> {
  if (Object.values(selector).some(Boolean)) {
    throw new UnflapError('usage', 'a backup is of the whole store; name another store with --state-namespace');
  }
  const store = await memory.openStore();
  const backup: Backup = { format: FORMAT, records: await saveRecords(store), schemas: await saveSchemas(store) };
  // After a loss, a scheduled backup must not replace the good one.
  if (backup.records.length + backup.schemas.length === 0) {
    throw new UnflapError('state', `there is nothing in ${store.description}, so no backup was written`);
  }
  const text = `${JSON.stringify(backup)}\n`;
  try {
    if (file !== '-') writeAtomically(file, text);
  } catch (error) {
    throw ioError(error, file);
  }
  tell(
    `Saved ${count(backup.records.length, 'record')} from ${store.description}. The backup holds passwords and keys.`,
  );
  return { output: file === '-' ? text : '' };
}

async function saveSchemas({ cluster }: Store): Promise<Backup['schemas']> {
  if (!cluster) return [];
  const { client, namespace } = cluster;
  const saved: Backup['schemas'] = [];
  for (const [destination, entries] of groupBy(await listPublished(client, namespace), (each) => each.destination)) {
    const answers = await Promise.all(entries.map(({ path }) => client.request('GET', path)));
    saved.push({ destination, crds: answers.map(({ body }) => publishedText(body)) });
  }
  return saved;
}

export async function restore(
  memory: Required<Memory>,
  selector: Selector,
  path: string,
  { overwrite }: { overwrite?: boolean },
): Promise<Outcome> {
  const { text, file } = readOperand(path);
  const backup = attempt(() => v.parse(backupFile, JSON.parse(text)));
  if (!backup) throw new UnflapError('state', 'this is not a whole backup from "unflap state backup"', { file });
  const store = await memory.openStore();
  const options = { file, overwrite, wants: (identity: Identity): boolean => matchesSelector(identity, selector) };
  const results: Restored[] = [];
  for (const saved of backup.records) results.push(...[(await restoreRecord(store, saved, options)) ?? []].flat());
  const isWhole = !Object.values(selector).some(Boolean);
  if (!isWhole && results.length === 0) throw new UnflapError('usage', 'no record in it matches', { file });
  const schemas = isWhole ? await restoreSchemas(store, backup.schemas, file) : [];

  const amountOf = (...outcomes: Restored['outcome'][]): number =>
    results.filter(({ outcome }) => outcomes.includes(outcome)).length;
  const lines = [
    ...results.flatMap(describe),
    ...schemas,
    `Restored ${amountOf('restored', 'replaced')} of ${count(results.length, 'record')} into ${store.description}.`,
    ...(amountOf('differs') > 0
      ? ["To have the backup's record win, give its Application's name and --overwrite."]
      : []),
  ];
  return {
    output: lines.map((each) => line([each])).join('') + (amountOf('restored', 'replaced') > 0 ? REFRESH : ''),
    exitCode: amountOf('unreadable') > 0 ? 1 : 0,
  };
}

function describe(result: Restored): string[] {
  if (result.outcome === 'unreadable') return [`Not restored: ${result.reason}`];
  const verbs = { restored: 'Restored', replaced: 'Replaced', differs: "Kept the store's own, different record of" };
  return result.outcome === 'same' ? [] : [`${verbs[result.outcome]} ${formatIdentity(result.identity)}`];
}

/** What is published now is newer than any backup. */
async function restoreSchemas({ cluster }: Store, schemas: Backup['schemas'], file: string): Promise<string[]> {
  if (!cluster) return schemas.length > 0 ? ['The published schemas were not restored: a directory holds none.'] : [];
  const { client, namespace } = cluster;
  const restored: string[] = [];
  for (const { destination, crds } of schemas) {
    if ((await listPublished(client, namespace, destination)).length > 0) continue;
    const objects = crds.flatMap((text) => readCrds(text, file));
    await publishCrds(client, namespace, destination, objects);
    restored.push(`Restored the schemas of ${destination}`);
  }
  return restored;
}
