import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { toJson } from '../../manifest/write.ts';
import { UnflapError } from '../../support/errors.ts';
import { outputOption, value, values } from '../flags.ts';
import { action } from '../output.ts';
import { pipelineOptions, sourceCommand } from '../source-flags.ts';

export const diffCommand: CommandUnknownOpts = sourceCommand('diff')
  .summary('Compare the desired state with live objects')
  .description(
    'Compare the desired state with live objects. Without --live it reads the current cluster through kubectl, and ' +
      'changes nothing there. It exits with 0 when only noise differs, and with 1 when more does.',
  )
  .option(
    '--live <file>',
    'Live objects as "kubectl get -o yaml" prints them, or - for standard input (repeatable)',
    values,
  )
  .option('--context <name>', "kubectl's context (default: the current one)", value)
  .addOption(outputOption('The format', ['text', 'json']))
  .action(
    action(async (paths, { output, live, context, ...flags }) => {
      if (live && context) throw new UnflapError('usage', 'give either --live or --context, not both');
      if (live?.includes('-') && [...paths, ...(flags.app ?? [])].includes('-')) {
        throw new UnflapError('usage', 'standard input can hold the desired objects or the live ones, not both');
      }
      const { evaluatePaths } = await import('../../pipeline/evaluate.ts');
      const { getLive, readLive } = await import('../../pipeline/live.ts');
      const { diff } = await import('../../diff/diff.ts');
      const evaluations = await evaluatePaths(paths, pipelineOptions(flags));
      const report = diff(evaluations, live ? readLive(live) : getLive(evaluations, context));
      const text = output === 'json' ? `${toJson(report)}\n` : (await import('../text/diff.ts')).formatDiff(report);
      return { output: text, exitCode: report.clean ? 0 : 1 };
    }),
  );
