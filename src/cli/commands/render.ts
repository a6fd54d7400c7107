import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { writeObjects } from '../../manifest/write.ts';
import { objectsOf } from '../../rules/evaluation.ts';
import { outputOption, value } from '../flags.ts';
import { action } from '../output.ts';
import { pipelineOptions, sourceCommand } from '../source-flags.ts';

export const renderCommand: CommandUnknownOpts = sourceCommand('render')
  .description('Print the manifests that the plugin would give Argo CD')
  .addOption(outputOption('YAML documents, or JSON with one object on each line', ['yaml', 'json']))
  .option('--state-dir <dir>', "Remember a chart's generated values in this directory", value)
  .action(
    action(async (paths, { output, stateDir, ...flags }) => {
      const { evaluatePaths } = await import('../../pipeline/evaluate.ts');
      const memory = stateDir ? (await import('../../memory/settings.ts')).localMemory(stateDir) : undefined;
      const evaluations = await evaluatePaths(paths, { ...pipelineOptions(flags), memory });
      return { output: writeObjects(objectsOf(evaluations), output) };
    }),
  );
