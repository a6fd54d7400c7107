import { formatId, identify } from '../../manifest/identity.ts';
import type { Manifest } from '../../manifest/value.ts';
import { UnflapError } from '../../support/errors.ts';
import { DAY_MS } from '../calls/certificates.ts';
import { formatIdentity } from '../identity.ts';
import { packImport, unpackImport } from '../import/pack.ts';
import { accessTo, checkNotMoved, foreignError } from '../ownership.ts';
import type { Ledger } from '../stores/ledger.ts';
import { emptyRecord, type Owner, type StateRecord } from '../stores/record.ts';

/** How long imported keys that no render has used are held. */
const HELD_FOR_MS = 30 * DAY_MS;

/** Stores live objects for the next render to read its values from. */
export async function importObjects(ledger: Ledger, live: readonly Manifest[], given: Partial<Owner>): Promise<void> {
  const { identity } = ledger;
  await ledger.update((stored) => {
    const { project = stored?.owner.project, repo = stored?.owner.repo } = given;
    if (project === undefined || repo === undefined) {
      throw new UnflapError(
        'usage',
        `nothing is remembered of ${formatIdentity(identity)} yet, so give --project and --repo`,
      );
    }
    const owner = { project, repo };
    const record = stored && !stored.owner.isProvisional ? stored : emptyRecord({ identity, owner });
    checkNotMoved(record);
    if (accessTo(record, owner, undefined) === 'foreign') throw foreignError(record, owner);
    return withImport(record, live, { expiresAt: Date.now() + HELD_FOR_MS });
  });
}

/** The objects take the place of any of their names that are still waiting. */
export function withImport(
  record: StateRecord,
  live: readonly Manifest[],
  terms: { expiresAt?: number; isTrusted?: boolean },
): StateRecord {
  const fresh = packImport(live.map(({ object }) => object));
  const idsIn = (packed: string): string[] => unpackImport(packed).map(({ object }) => formatId(identify(object)));
  const replaced = new Set(idsIn(fresh));
  const waiting = unpackImport(record.imported?.objects ?? '').filter(
    ({ object }) => !replaced.has(formatId(identify(object))),
  );
  const objects = fresh + packImport(waiting.map(({ object }) => object));
  return { ...record, imported: { ...terms, objects, isNew: true } };
}
