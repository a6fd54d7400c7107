import { type CommandUnknownOpts, Option } from '@commander-js/extra-typings';
import type { CheckReport } from '../../findings/check.ts';
import { toJson } from '../../manifest/write.ts';
import { outputOption } from '../flags.ts';
import { action } from '../output.ts';
import { pipelineOptions, sourceCommand } from '../source-flags.ts';

/** Lowest first. */
const SEVERITIES = ['notice', 'warning', 'error'] as const;

export const checkCommand: CommandUnknownOpts = sourceCommand('check')
  .summary('Find what would stay OutOfSync or fail to sync, and how to fix it')
  .description(
    'Find what would stay OutOfSync or fail to sync even with unflap, and how to fix it. Given several folders or Applications, it also finds conflicts between them. ' +
      'It exits with 1 when it finds a warning or an error (see --fail-on), with 2 when it cannot run, and otherwise with 0.',
  )
  .addOption(outputOption('The format; github prints GitHub Actions annotations', ['text', 'json', 'github']))
  .addOption(
    new Option('--fail-on <severity>', 'Exit with 1 if a finding has this severity or a higher one')
      .choices([...SEVERITIES, 'never'] as const)
      .default('warning' as const),
  )
  .option('--changed', 'The paths are changed files: check the chart, kustomization or manifest that each belongs to')
  .action(
    action(async (paths, { output, changed, failOn, ...flags }) => {
      const { evaluateAll } = await import('../../pipeline/evaluate.ts');
      const { check } = await import('../../findings/check.ts');
      const options = { ...pipelineOptions(flags), diagnoses: true, allowEmpty: flags.allowEmpty || changed };
      const load = changed
        ? (await import('../../pipeline/changed-files.ts')).changedInputs
        : (await import('../../pipeline/load.ts')).loadInputs;
      const report = check(await evaluateAll(await load(paths, options), options));
      const failing = failOn === 'never' ? [] : SEVERITIES.slice(SEVERITIES.indexOf(failOn));
      const fails = report.findings.some(({ severity }) => failing.includes(severity));
      return { output: await format(report, output), exitCode: fails ? 1 : 0 };
    }),
  );

async function format(report: CheckReport, output: 'text' | 'json' | 'github'): Promise<string> {
  if (output === 'json') return `${toJson(report)}\n`;
  const { findingsAsAnnotations, findingsAsText } = await import('../text/findings.ts');
  return output === 'text' ? findingsAsText(report) : findingsAsAnnotations(report);
}
