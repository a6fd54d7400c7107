import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { toJson } from '../../manifest/write.ts';
import { outputOption } from '../flags.ts';
import { action } from '../output.ts';
import { pipelineOptions, sourceCommand } from '../source-flags.ts';

export const explainCommand: CommandUnknownOpts = sourceCommand('explain')
  .summary('List each change that unflap makes to the manifests, and why')
  .description(
    "List each change that unflap makes to the manifests, why, and whether it matters with client-side apply, ServerSideApply=true or ServerSideDiff=true. It never prints a Secret's value, and exits with 0 whatever it lists.",
  )
  .addOption(outputOption('The format', ['text', 'json']))
  .action(
    action(async (paths, { output, ...flags }) => {
      const { evaluatePaths } = await import('../../pipeline/evaluate.ts');
      const { explain } = await import('../../explain/explain.ts');
      const report = explain(await evaluatePaths(paths, { ...pipelineOptions(flags), diagnoses: true }));
      if (output === 'json') return { output: `${toJson(report)}\n` };
      return { output: (await import('../text/explain.ts')).formatExplanation(report) };
    }),
  );
