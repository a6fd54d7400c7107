import { normalizeRepoUrl } from '../../argocd/repo-url.ts';
import { findIdentity, type Selector } from '../../memory/admin/find.ts';
import { forget, forgetCertificates, permit } from '../../memory/admin/forget.ts';
import { move } from '../../memory/admin/move.ts';
import { formatIdentity } from '../../memory/identity.ts';
import type { Memory } from '../../memory/settings.ts';
import { Ledger } from '../../memory/stores/ledger.ts';
import type { Permit } from '../../memory/stores/record.ts';
import { count } from '../../support/count.ts';
import { UnflapError } from '../../support/errors.ts';
import type { Outcome } from '../output.ts';
import { line } from '../text/terminal.ts';

type MoveFlags = Partial<Record<`to${'App' | 'Namespace' | 'Chart' | 'Release' | 'Project' | 'Repo'}`, string>>;

export const REFRESH = 'Argo CD shows the change after a hard refresh.\n';

export async function openLedger(memory: Required<Memory>, selector: Selector): Promise<Ledger> {
  const store = await memory.openStore();
  return new Ledger(store, await findIdentity(store, selector));
}

export async function forgetValues(
  memory: Required<Memory>,
  selector: Selector,
  { certificates }: { certificates?: boolean },
): Promise<Outcome> {
  const ledger = await openLedger(memory, selector);
  const whose = `${formatIdentity(ledger.identity)} in ${ledger.store.description}`;
  if (certificates) {
    const forgotten = count(await forgetCertificates(ledger), 'certificate');
    return { output: line([`Forgot ${forgotten} of ${whose}. No password changes.`]) + REFRESH };
  }
  await forget(ledger);
  return { output: line([`Forgot all generated values of ${whose}.`]) + REFRESH };
}

export async function moveValues(memory: Required<Memory>, selector: Selector, flags: MoveFlags): Promise<Outcome> {
  if (!Object.values(flags).some(Boolean)) {
    throw new UnflapError('usage', 'say what is new, with --to-app, --to-project or another --to- flag');
  }
  const { store, identity: from } = await openLedger(memory, selector);
  // A wrong guess would leave the renamed Application with new passwords.
  if (flags.toApp && !flags.toRelease && `_${from.app}`.endsWith(`_${from.release}`)) {
    const reason = "a release has its Application's name unless releaseName is set, so give --to-release too";
    throw new UnflapError('usage', reason);
  }
  const to = {
    app: flags.toApp ?? from.app,
    namespace: flags.toNamespace ?? from.namespace,
    chart: flags.toChart ?? from.chart,
    release: flags.toRelease ?? from.release,
  };
  const { owner } = await move(store, from, to, {
    project: flags.toProject,
    repo: flags.toRepo && normalizeRepoUrl(flags.toRepo),
  });
  const ownership = `in project "${owner.project}", from "${owner.repo}"`;
  return { output: line([`The values in ${store.description} now belong to ${formatIdentity(to)}, ${ownership}.`]) };
}

export async function allow(
  memory: Required<Memory>,
  selector: Selector,
  flags: Partial<Record<Permit['to'], string[]>>,
): Promise<Outcome> {
  const permits = (['keep', 'renew', 'show'] as const).flatMap((to) =>
    (flags[to] ?? []).map((field) => ({ field, to })),
  );
  if (permits.length === 0) throw new UnflapError('usage', 'name a field, with --keep, --renew or --show');
  const ledger = await openLedger(memory, selector);
  await permit(ledger, permits);
  const whose = `${formatIdentity(ledger.identity)} in ${ledger.store.description}`;
  return { output: line([`Stored for the next render of ${whose}.`]) + REFRESH };
}
