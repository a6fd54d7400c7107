import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { runGenerate } from '../generate.ts';

export const generateCommand: CommandUnknownOpts = new Command('generate')
  .summary('Render for Argo CD, as the plugin')
  .description("Render the working directory as Argo CD's environment says, and print one JSON object on each line.")
  .action(runGenerate);
