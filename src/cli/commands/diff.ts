import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { toJson } from '../../manifest/write.ts';
import { UnflapError } from '../../support/errors.ts';
import { outputOption, value, values } from '../flags.ts';
import { action } from '../output.ts';
import { pipelineOptions, sourceCommand } from '../source-flags.ts';

export const diffCommand: CommandUnknownOpts = sourceCommand('diff')
  .summary('Compare the desired state with live objects')
  .description(
    'Show whether Argo CD reports an Application as Synced or OutOfSync, why, and what to do. Without --live, it reads the live objects from the cluster in your kubeconfig. It changes nothing. ' +
      'It exits with 0 when everything stays Synced or unflap would fix it, with 1 when a difference remains, and with 2 when it cannot run.',
  )
  .option(
    '--live <file>',
    'Live objects as "kubectl get -o yaml" prints them, or - for standard input (repeatable)',
    values,
  )
  .option('--context <name>', 'The kubeconfig context to read live objects from (default: the current one)', value)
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
