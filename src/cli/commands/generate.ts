import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { runGenerate } from '../generate.ts';

export const generateCommand: CommandUnknownOpts = new Command('generate')
  .summary('Render one Application (argocd-cmp-server runs this)')
  .description(
    'Render the working directory with the ARGOCD_APP_* variables that Argo CD sets, and print one JSON object on each line.',
  )
  .action(runGenerate);
