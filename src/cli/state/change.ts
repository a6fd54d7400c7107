import { normalizeRepoUrl } from '../../argocd/repo-url.ts';
import { readManifests } from '../../manifest/read.ts';
import { findIdentity } from '../../memory/admin/find.ts';
import { forget, forgetCertificates } from '../../memory/admin/forget.ts';
import { importValues } from '../../memory/admin/import.ts';
import { move } from '../../memory/admin/move.ts';
import { formatIdentity, stateCommand } from '../../memory/identity.ts';
import { Ledger } from '../../memory/stores/ledger.ts';
import { count } from '../../support/count.ts';
import { UnflapError } from '../../support/errors.ts';
import { readStandardInput, readText, STANDARD_INPUT } from '../../support/files.ts';
import { groupBy } from '../../support/group-by.ts';
import { line } from '../report.ts';
import type { Action } from './flags.ts';

const REFRESH = 'Argo CD shows the change after a hard refresh.\n';

export const forgetAction: Action = async (store, selector, { certificates, yes = false }) => {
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

export const moveAction: Action = async (store, selector, flags) => {
  if (!Object.keys(flags).some((flag) => flag.startsWith('to-'))) {
    throw new UnflapError('usage', 'say what is new, with --to-app, --to-project or another --to- flag');
  }
  const from = await findIdentity(store, selector);
  // A wrong guess would leave the renamed Application with new passwords.
  if (flags['to-app'] && !flags['to-release'] && `_${from.app}`.endsWith(`_${from.release}`)) {
    const reason = "a release has its Application's name unless releaseName is set, so give --to-release too";
    throw new UnflapError('usage', reason);
  }
  const to = {
    app: flags['to-app'] ?? from.app,
    namespace: flags['to-namespace'] ?? from.namespace,
    chart: flags['to-chart'] ?? from.chart,
    release: flags['to-release'] ?? from.release,
  };
  const repo = flags['to-repo'] && normalizeRepoUrl(flags['to-repo']);
  const { owner, renders } = await move(store, from, to, { project: flags['to-project'], repo });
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

export const importAction: Action = async (store, selector, { project, repo }, file) => {
  const identity = await findIdentity(store, selector);
  const live = file === '-' ? readManifests(readStandardInput(), STANDARD_INPUT) : readManifests(readText(file), file);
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
