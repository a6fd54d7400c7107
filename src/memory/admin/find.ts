import { messageOf, UnflapError } from '../../support/errors.ts';
import { formatIdentity, type Identity, RECORDS } from '../identity.ts';
import { readEntry } from '../stores/ledger.ts';
import type { StateRecord } from '../stores/record.ts';
import type { Store } from '../stores/store.ts';

export type Selector = Partial<Identity>;

const PARTS = ['app', 'namespace', 'chart', 'release'] as const;

export function matchesSelector(identity: Identity, selector: Selector): boolean {
  return PARTS.every((part) => (selector[part] ?? identity[part]) === identity[part]);
}

/** The records that match, in order, and why others could not be read. */
export async function findRecords(
  store: Store,
  selector: Selector,
): Promise<{ records: StateRecord[]; problems: string[] }> {
  const records: StateRecord[] = [];
  const problems: string[] = [];
  for (const { name, ...stored } of await store.readAll(RECORDS)) {
    try {
      const { record } = await readEntry(store, { folder: RECORDS, name }, '', undefined, stored);
      if (record) records.push(record);
    } catch (error) {
      problems.push(messageOf(error));
    }
  }
  const matches = ({ identity }: StateRecord): boolean => matchesSelector(identity, selector);
  const sortKey = ({ identity }: StateRecord): string => PARTS.map((part) => identity[part]).join(' ');
  return {
    records: records.filter(matches).sort((left, right) => (sortKey(left) < sortKey(right) ? -1 : 1)),
    problems,
  };
}

/** The one identity that is meant. Given whole, it needs no record: that may be damaged, or not yet there. */
export async function findIdentity(store: Store, selector: Selector): Promise<Identity> {
  const { app, namespace, chart, release } = selector;
  if (app && namespace && chart && release) return { app, namespace, chart, release };
  const identities = (await findRecords(store, selector)).records.map(({ identity }) => identity);
  if (identities[0] && identities.length === 1) return identities[0];
  const found = identities.map((identity) => `\n  ${formatIdentity(identity)}`).join('');
  throw new UnflapError(
    'usage',
    found
      ? `several identities match, so pick one with --namespace, --chart or --release:${found}`
      : `no record of Application "${app}" matches; for a new or a damaged one, give --namespace, --chart and --release`,
  );
}

export function nothingRemembered(identity: Identity): UnflapError {
  return new UnflapError('state', `nothing is remembered of ${formatIdentity(identity)}`);
}
