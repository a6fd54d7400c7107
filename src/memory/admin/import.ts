import type { Manifest } from '../../manifest/value.ts';
import { UnflapError } from '../../support/errors.ts';
import { formatIdentity, type Owner } from '../identity.ts';
import { entriesOf, placeId } from '../lookups/holders.ts';
import { checkOwner } from '../policy.ts';
import type { Ledger } from '../stores/ledger.ts';
import type { Entry } from '../stores/record.ts';

/** No chart generates these, and they open more than one Application. */
const FOREIGN_TYPES: unknown[] = ['helm.sh/release.v1', 'kubernetes.io/service-account-token'];

/** From now on, lookups find the keys of these live Secrets and ConfigMaps. Returns what it adopted. */
export function importValues(ledger: Ledger, live: readonly Manifest[], given: Partial<Owner>): Promise<Entry[]> {
  const { identity } = ledger;
  const entries = live.flatMap(({ object }) =>
    FOREIGN_TYPES.includes(object.type) ? [] : entriesOf(object, identity.namespace),
  );
  if (entries.length === 0)
    throw new UnflapError('usage', 'the input holds no Secret or ConfigMap with data to import');

  return ledger.update(async (stored) => {
    const { project = stored?.owner.project, repo = stored?.owner.repo } = given;
    if (project === undefined || repo === undefined) {
      throw new UnflapError(
        'usage',
        `nothing is remembered of ${formatIdentity(identity)} yet, so give --project and --repo`,
      );
    }
    const record = stored ?? { identity, owner: { project, repo }, values: [], renders: [] };
    checkOwner(record, { project, repo });
    const replaced = new Set(entries.map(placeId));
    const values = [...record.values.filter((entry) => !replaced.has(placeId(entry))), ...entries];
    // Each render is made again when it is next asked for, and keeps what lookups do not decide.
    const renders = record.renders.map((render) => ({ ...render, request: '' }));
    return { record: { ...record, values, renders }, result: entries };
  });
}
