import { UnflapError } from '../../support/errors.ts';
import { formatIdentity, type Identity, type Owner, stateCommand } from '../identity.ts';
import { Ledger } from '../stores/ledger.ts';
import type { Render, StateRecord } from '../stores/record.ts';
import type { Store } from '../stores/store.ts';
import { nothingRemembered } from './find.ts';

/**
 * Gives the values another owner, another identity, or both. The old identity keeps a marker that fails its renders:
 * otherwise an Application that has not been renamed yet would get new passwords.
 */
export function move(store: Store, from: Identity, to: Identity, newOwner: Partial<Owner>): Promise<StateRecord> {
  const [source, target] = [new Ledger(store, from), new Ledger(store, to)];
  let hasWrittenTarget = false;

  async function copySnapshots(renders: readonly Render[]): Promise<Render[]> {
    const copies = new Map<string, Render['snapshot']>();
    for (const { snapshot } of renders) {
      if (!copies.has(snapshot.id))
        copies.set(snapshot.id, await target.saveSnapshot(await source.loadSnapshot(snapshot)));
    }
    const keepsNames = to.release === from.release && to.chart === from.chart;
    return renders.map((render) => ({
      ...render,
      request: keepsNames ? render.request : '',
      snapshot: copies.get(render.snapshot.id) ?? render.snapshot,
    }));
  }

  return source.update(async (record) => {
    if (!record || record.movedTo) throw nothingRemembered(from);
    const owner = { project: newOwner.project ?? record.owner.project, repo: newOwner.repo ?? record.owner.repo };
    const moved = { ...record, identity: to, owner };
    if (source.id === target.id) return { record: moved, result: moved };

    await target.update(async (existing) => {
      if (existing && !existing.movedTo && !hasWrittenTarget) {
        const remedy = `if they can go, first run: ${stateCommand('forget', to)}`;
        throw new UnflapError('state', `${formatIdentity(to)} has generated values of its own; ${remedy}`);
      }
      return { record: { ...moved, renders: await copySnapshots(record.renders) }, result: undefined };
    });
    hasWrittenTarget = true;
    return { record: { ...record, values: [], renders: [], movedTo: to }, result: moved };
  });
}
