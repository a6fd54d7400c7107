import { UnflapError } from '../support/errors.ts';
import { formatIdentity, type Identity, type Owner, stateCommand } from './identity.ts';
import type { Request } from './remember.ts';
import type { Update } from './stores/ledger.ts';
import type { Certificate, Render, StateRecord } from './stores/record.ts';

export const DAY_MS = 86_400_000;
const MOST_INPUTS = 20;
/** A week, and the day by which `servedAt` can be behind. */
const PROTECTED_FOR_MS = 8 * DAY_MS;

/** The render that answers this request, if there is one and it may be served. */
export function serveRemembered(record: StateRecord | undefined, { owner, key }: Request): Update<Render | undefined> {
  if (record) checkOwner(record, owner);
  const render = record?.renders.find((candidate) => candidate.request === key);
  if (!record || !render) return { result: undefined };
  checkCertificates(render.certificates, record.identity, Date.now());
  return { record: withServed(record, render, Date.now()), result: render };
}

/** Fails unless the record is this owner's to use. */
export function checkOwner({ identity, owner: recorded, movedTo }: StateRecord, owner: Owner): void {
  const forget = `To start with new values instead, run: ${stateCommand('forget', identity)}`;
  if (movedTo) {
    const reason = `the generated values of ${formatIdentity(identity)} were moved to ${formatIdentity(movedTo)}`;
    throw new UnflapError('state', `${reason}. ${forget}`);
  }
  const differing = (['project', 'repo'] as const).filter((part) => recorded[part] !== owner[part]);
  if (differing.length === 0) return;
  const what = differing.map((part) => (part === 'repo' ? 'repository' : part)).join(' and ');
  const move = stateCommand('move', identity, ...differing.flatMap((part) => [`--to-${part}`, owner[part]]));
  throw new UnflapError(
    'state',
    `the generated values of ${formatIdentity(identity)} belong to another ${what}.\nIf it is the same Application, run: ${move}\n${forget}`,
  );
}

/** When renders start to fail: 30 days before the end, or a third of a shorter life. */
export function renewalTime({ notBefore, notAfter }: Certificate): number {
  return notAfter - Math.min(30 * DAY_MS, (notAfter - notBefore) / 3);
}

function formatDay(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function checkCertificates(certificates: readonly Certificate[], identity: Identity, now: number): void {
  const due = certificates.filter((certificate) => now >= renewalTime(certificate));
  if (due.length === 0) return;
  const lines = new Set(
    due.map(({ field, notAfter }) => `  ${field} ${notAfter < now ? 'expired' : 'expires'} on ${formatDay(notAfter)}`),
  );
  throw new UnflapError(
    'state',
    `generated certificates of ${formatIdentity(identity)} need renewing:\n${[...lines].join('\n')}\n` +
      `To have new ones made, run: ${stateCommand('forget --certificates', identity)}`,
  );
}

/** The record after serving this render. It is the same record where that would change nothing worth a write. */
export function withServed(record: StateRecord, render: Render, now: number): StateRecord {
  if (record.renders[0] === render && now - render.servedAt < DAY_MS) return record;
  const renders = [{ ...render, servedAt: now }, ...record.renders.filter((other) => other !== render)];
  const seen = new Set<string>();
  const isKept = ({ inputs, servedAt }: Render): boolean => {
    const isLatestOfItsInputs = !seen.has(inputs);
    seen.add(inputs);
    return now - servedAt < PROTECTED_FOR_MS || (isLatestOfItsInputs && seen.size <= MOST_INPUTS);
  };
  return { ...record, renders: renders.filter(isKept) };
}
