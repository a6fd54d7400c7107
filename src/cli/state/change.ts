import { count } from '../../count.ts';
import { UnflapError } from '../../errors.ts';
import { readStandardInput, readText, STANDARD_INPUT } from '../../files.ts';
import { readManifests } from '../../manifest/read.ts';
import { findIdentities, findRecords, wholeIdentity } from '../../memory/admin/find.ts';
import { forget, forgetCertificates } from '../../memory/admin/forget.ts';
import { importValues } from '../../memory/admin/import.ts';
import { move } from '../../memory/admin/move.ts';
import { groupBy } from '../../memory/compare/text.ts';
import { formatIdentity, normalizeRepoUrl, stateCommand } from '../../memory/identity.ts';
import { Ledger } from '../../memory/stores/ledger.ts';
import { line } from '../report.ts';
import type { Action } from './flags.ts';

const REFRESH = 'Argo CD shows the change after a hard refresh.\n';

export const forgetAction: Action = async (store, selector, { certificates, yes = false }) => {
  let [output, isDone] = ['', true];
  for (const identity of await findIdentities(store, selector)) {
    const [ledger, name] = [new Ledger(store, identity), formatIdentity(identity)];
    if (!certificates) {
      await forget(ledger);
      output += line([`Forgot all generated values of ${name}.`]);
      continue;
    }
    const renewal = await forgetCertificates(ledger, yes);
    const what = `${count(renewal.certificates, 'certificate')} of ${name}`;
    const fields = renewal.passwords.map((field) => line([field], 2)).join('');
    if (!renewal.isDone) output += `${line([`These passwords would change with the ${what}:`])}${fields}`;
    else
      output += line([`Forgot ${what}. ${fields ? 'These passwords change too:' : 'No password changes.'}`]) + fields;
    isDone &&= renewal.isDone;
  }
  if (isDone) return { output: output + REFRESH };
  const remedy = "To keep a password, set it in the chart's values first. To go ahead, add --yes.\n";
  return { output: `${output}They have not been forgotten. ${remedy}`, exitCode: 1 };
};

export const moveAction: Action = async (store, selector, flags) => {
  if (!Object.keys(flags).some((flag) => flag.startsWith('to-'))) {
    throw new UnflapError('usage', 'say what is new, with --to-app, --to-project or another --to- flag');
  }
  const identities = await findIdentities(store, selector);
  // A wrong guess would leave the renamed Application with new passwords.
  if (
    flags['to-app'] &&
    !flags['to-release'] &&
    identities.some(({ app, release }) => `_${app}`.endsWith(`_${release}`))
  ) {
    throw new UnflapError(
      'usage',
      "a release has its Application's name unless releaseName is set, so give --to-release too",
    );
  }
  const owner = { project: flags['to-project'], repo: flags['to-repo'] && normalizeRepoUrl(flags['to-repo']) };
  let output = '';
  for (const from of identities) {
    const to = {
      app: flags['to-app'] ?? from.app,
      namespace: flags['to-namespace'] ?? from.namespace,
      chart: flags['to-chart'] ?? from.chart,
      release: flags['to-release'] ?? from.release,
    };
    const moved = await move(store, from, to, owner);
    output += line([
      `The values now belong to ${formatIdentity(to)}, in project "${moved.owner.project}", from "${moved.owner.repo}".`,
    ]);
    const renamesServices = to.namespace !== from.namespace || to.release !== from.release;
    if (renamesServices && moved.renders.some(({ certificates }) => certificates.length > 0)) {
      output += line([
        `Its certificates may hold the old names. For new ones, run: ${stateCommand('forget --certificates', to)}`,
      ]);
    }
  }
  return { output };
};

export const importAction: Action = async (store, selector, { project, repo }, file) => {
  const whole = wholeIdentity(selector);
  const [identity, another] = whole
    ? [whole]
    : (await findRecords(store, selector)).records.map((record) => record.identity);
  if (!identity || another)
    throw new UnflapError('usage', 'give --namespace, --chart and --release; "unflap migrate" prints them');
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
