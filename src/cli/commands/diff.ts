import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { toJson } from '../../manifest/write.ts';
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
      const { compareWithLive } = await import('../../pipeline/compare.ts');
      const report = await compareWithLive(paths, pipelineOptions(flags), live, context);
      const text = output === 'json' ? `${toJson(report)}\n` : (await import('../text/diff.ts')).formatDiff(report);
      return { output: text, exitCode: report.clean ? 0 : 1 };
    }),
  );
