import { messageOf, UnflapError } from '../../errors.ts';
import { formatIdentity, type Identity } from '../identity.ts';
import { RECORDS } from '../stores/ledger.ts';
import { parseRecord, type StateRecord } from '../stores/record.ts';
import type { Store } from '../stores/store.ts';

export type Selector = Partial<Identity>;

/** The records that match, in order, and why others could not be read. */
export async function findRecords(
  store: Store,
  selector: Selector,
): Promise<{ records: StateRecord[]; problems: string[] }> {
  const records: StateRecord[] = [];
  const problems: string[] = [];
  for (const { name } of await store.list(RECORDS)) {
    const key = { folder: RECORDS, name };
    const stored = await store.read(key);
    try {
      if (stored) records.push(parseRecord(stored.bytes, store.locate(key)));
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  const parts = ['app', 'namespace', 'chart', 'release'] as const;
  const matches = ({ identity }: StateRecord): boolean =>
    parts.every((part) => (selector[part] ?? identity[part]) === identity[part]);
  const sortKey = ({ identity }: StateRecord): string => parts.map((part) => identity[part]).join(' ');
  return {
    records: records.filter(matches).sort((left, right) => (sortKey(left) < sortKey(right) ? -1 : 1)),
    problems,
  };
}

export function wholeIdentity({ app, namespace, chart, release }: Selector): Identity | undefined {
  return app && namespace && chart && release ? { app, namespace, chart, release } : undefined;
}

/** A whole identity needs no search, so it also finds a damaged record. */
export async function findIdentities(store: Store, selector: Selector): Promise<Identity[]> {
  const whole = wholeIdentity(selector);
  if (whole) return [whole];
  const { records, problems } = await findRecords(store, selector);
  if (records.length > 0) return records.map(({ identity }) => identity);
  const hint = problems.length > 0 ? '; to reach a damaged record, give --namespace, --chart and --release' : '';
  throw new UnflapError('state', `nothing that matches is remembered of Application "${selector.app}"${hint}`);
}

export function nothingRemembered(identity: Identity): UnflapError {
  return new UnflapError('state', `nothing is remembered of ${formatIdentity(identity)}`);
}
