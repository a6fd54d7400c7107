import { normalizeRepoUrl } from '../../argocd/repo-url.ts';
import type { Selector } from '../../memory/admin/find.ts';
import { findIdentity } from '../../memory/admin/find.ts';
import { forget, forgetCertificates } from '../../memory/admin/forget.ts';
import { importValues } from '../../memory/admin/import.ts';
import { move } from '../../memory/admin/move.ts';
import { formatIdentity, stateCommand } from '../../memory/identity.ts';
import { Ledger } from '../../memory/stores/ledger.ts';
import type { Store } from '../../memory/stores/store.ts';
import { readLive } from '../../pipeline/live.ts';
import { count } from '../../support/count.ts';
import { UnflapError } from '../../support/errors.ts';
import { groupBy } from '../../support/group-by.ts';
import type { Outcome } from '../output.ts';
import { line } from '../text/terminal.ts';

type Action<Flags> = (store: Store, selector: Selector, flags: Flags, file?: string) => Promise<Outcome>;

const REFRESH = 'Argo CD shows the change after a hard refresh.\n';

export const forgetAction: Action<{ certificates?: boolean; yes?: boolean }> = async (
  store,
  selector,
  { certificates, yes = false },
) => {
  const ledger = new Ledger(store, await findIdentity(store, selector));
  const name = formatIdentity(ledger.identity);
  if (!certificates) {
    await forget(ledger);
    return { output: line([`Forgot all generated values of ${name}.`]) + REFRESH };
  }
  const renewal = await forgetCertificates(ledger, yes);
  const what = `${count(renewal.certificates, 'certificate')} of ${name}`;
  const fields = renewal.passwords.map((field) => line([field], 2)).join('');
  if (renewal.isDone) {
    const effect = fields ? 'These passwords change too:' : 'No password changes.';
    return { output: line([`Forgot ${what}. ${effect}`]) + fields + REFRESH };
  }
  const remedy = "Nothing was forgotten. To keep a password, set it in the chart's values. To go ahead, add --yes.\n";
  return { output: line([`These passwords would change with the ${what}:`]) + fields + remedy, exitCode: 1 };
};

export const moveAction: Action<
  Partial<Record<`to${'App' | 'Namespace' | 'Chart' | 'Release' | 'Project' | 'Repo'}`, string>>
> = async (store, selector, flags) => {
  if (!Object.values(flags).some(Boolean)) {
    throw new UnflapError('usage', 'say what is new, with --to-app, --to-project or another --to- flag');
  }
  const from = await findIdentity(store, selector);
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
  const repo = flags.toRepo && normalizeRepoUrl(flags.toRepo);
  const { owner, renders } = await move(store, from, to, { project: flags.toProject, repo });
  const lines = [
    `The values now belong to ${formatIdentity(to)}, in project "${owner.project}", from "${owner.repo}".`,
  ];
  const renamesServices = to.namespace !== from.namespace || to.release !== from.release;
  if (renamesServices && renders.some(({ certificates }) => certificates.length > 0)) {
    lines.push(
      `Its certificates may hold the old names. For new ones, run: ${stateCommand('forget --certificates', to)}`,
    );
  }
  return { output: lines.map((text) => line([text])).join('') };
};

export const importAction: Action<{ project?: string; repo?: string }> = async (
  store,
  selector,
  { project, repo },
  file = '-',
) => {
  const identity = await findIdentity(store, selector);
  const live = readLive([file]);
  const entries = await importValues(new Ledger(store, identity), live, {
    project,
    repo: repo && normalizeRepoUrl(repo),
  });
  const holders = [...groupBy(entries, ({ kind, name }) => `${kind} ${name}`)];
  return {
    output:
      line([`The chart's lookups in ${formatIdentity(identity)} now find:`]) +
      holders.map(([holder, keys]) => line([`${holder}: ${keys.map(({ key }) => key).join(', ')}`], 2)).join('') +
      REFRESH,
  };
};
