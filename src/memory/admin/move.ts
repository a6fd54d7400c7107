import { UnflapError } from '../../support/errors.ts';
import { formatIdentity, type Identity, recordKey, stateCommand } from '../identity.ts';
import { Ledger } from '../stores/ledger.ts';
import { emptyRecord, type Owner, type StateRecord } from '../stores/record.ts';
import type { Store } from '../stores/store.ts';
import { findRecords, nothingRemembered } from './find.ts';

/** Gives the values another owner, another identity, or both. The old identity keeps a marker that fails its renders. */
export async function move(store: Store, from: Identity, to: Identity, newOwner: Partial<Owner>): Promise<StateRecord> {
  let moved: StateRecord | undefined;
  const last = await new Ledger(store, from).update(async (record) => {
    if (!record || record.movedTo) throw nothingRemembered(from);
    if (recordKey(from).name === recordKey(to).name) return movedRecord(record, to, newOwner);
    moved = await new Ledger(store, to).update((existing) => {
      // The same salt means an earlier attempt at this move.
      if (
        existing &&
        !existing.movedTo &&
        !existing.owner.isProvisional &&
        !existing.isForgotten &&
        existing.salt !== record.salt &&
        !moved
      ) {
        const remedy = `if they can go, first run: ${stateCommand('forget', to)}`;
        throw new UnflapError('state', `${formatIdentity(to)} has generated values of its own; ${remedy}`);
      }
      return movedRecord(record, to, newOwner);
    });
    return emptyRecord({ ...record, movedTo: to });
  });
  return moved ?? last;
}

function movedRecord(record: StateRecord, identity: Identity, { project, repo }: Partial<Owner>): StateRecord {
  const owner = { ...record.owner, project: project ?? record.owner.project, repo: repo ?? record.owner.repo };
  const isRenamed = identity.release !== record.identity.release || identity.chart !== record.identity.chart;
  return { ...record, identity, owner, isRenamed: isRenamed || record.isRenamed };
}

/** The values of the Application that this one was, within its project. Without `moves` they stay where they are. */
export async function followRename(
  { store, identity }: Ledger,
  oldName: string,
  owner: Owner,
  moves: boolean,
): Promise<StateRecord | undefined> {
  const { records } = await findRecords(store, { app: oldName.replace('/', '_') });
  const own = records.filter(
    (record) => !record.movedTo && !record.owner.isProvisional && record.owner.project === owner.project,
  );
  const sameChart = own.filter((record) => record.identity.chart === identity.chart);
  const likeliest = [sameChart.filter((record) => record.identity.release === identity.release), sameChart];
  const [record] = likeliest.find(({ length }) => length === 1) ?? [];
  if (!record) return undefined;
  return moves ? move(store, record.identity, identity, owner) : movedRecord(record, identity, owner);
}
