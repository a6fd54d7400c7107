import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import type { DiffReport } from '../../diff/report.ts';
import { identify } from '../../manifest/identity.ts';
import { toJson } from '../../manifest/write.ts';
import type { PipelineOptions } from '../../pipeline/options.ts';
import { UnflapError } from '../../support/errors.ts';
import { outputOption, value, values } from '../flags.ts';
import { action } from '../output.ts';
import { pipelineOptions, sourceCommand } from '../source-flags.ts';

export const diffCommand: CommandUnknownOpts = sourceCommand('diff')
  .summary('Compare the desired state with live objects')
  .description(
    'Say what Argo CD shows for an Application in its own mode, why, and what to do. Without --live it renders for the cluster in your kubeconfig and reads the live objects there. It changes nothing. ' +
      'It exits with 0 when everything settles, as it is or through unflap, and otherwise with 1.',
  )
  .option(
    '--live <file>',
    'Live objects as "kubectl get -o yaml" prints them, or - for standard input (repeatable)',
    values,
  )
  .option('--context <name>', "The kubeconfig's context (default: the current one)", value)
  .addOption(outputOption('The format', ['text', 'json']))
  .action(
    action(async (paths, { output, live, context, ...flags }) => {
      if (live && context) throw new UnflapError('usage', 'give either --live or --context, not both');
      if (live?.includes('-') && [...paths, ...(flags.app ?? [])].includes('-')) {
        throw new UnflapError('usage', 'standard input can hold the desired objects or the live ones, not both');
      }
      const report = await compare(paths, pipelineOptions(flags), live, context);
      const text = output === 'json' ? `${toJson(report)}\n` : (await import('../text/diff.ts')).formatDiff(report);
      return { output: text, exitCode: report.clean ? 0 : 1 };
    }),
  );

async function compare(
  paths: string[],
  options: PipelineOptions,
  live?: string[],
  context?: string,
): Promise<DiffReport> {
  const { evaluatePaths } = await import('../../pipeline/evaluate.ts');
  const { fetchLive, readLive } = await import('../../pipeline/live.ts');
  const { diff } = await import('../../diff/diff.ts');
  if (live) return diff(await evaluatePaths(paths, options), readLive(live));

  const kubeconfig = await (await import('../../kubernetes/kubeconfig.ts')).loadKubeconfig();
  const { learnDestination } = await import('../../pipeline/destination.ts');
  const { readDiffSettings, withDiffSettings } = await import('../../pipeline/diff-settings.ts');
  const client = kubeconfig.client(context);
  const destination = await learnDestination(client);
  const evaluations = await evaluatePaths(paths, { ...destination.options, ...options });
  const application = evaluations[0]?.declared?.application;
  const home = process.env.ARGOCD_NAMESPACE || (application && identify(application).namespace) || 'argocd';
  const [settings, objects] = await Promise.all([
    readDiffSettings(client, home),
    fetchLive(evaluations, destination, kubeconfig.context(context).namespace),
  ]);
  return diff(await Promise.all(evaluations.map((each) => withDiffSettings(each, settings))), objects);
}
