import { Command, CommanderError, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { version } from '../support/version.ts';
import { adoptCommand } from './commands/adopt.ts';
import { checkCommand } from './commands/check.ts';
import { diffCommand } from './commands/diff.ts';
import { explainCommand } from './commands/explain.ts';
import { generateCommand } from './commands/generate.ts';
import { migrateCommand } from './commands/migrate.ts';
import { renderCommand } from './commands/render.ts';
import { scanCommand } from './commands/scan.ts';
import { schemasCommand } from './commands/schemas.ts';
import { serveCommand } from './commands/serve.ts';
import { sidecarCommand } from './commands/sidecar.ts';
import { stateCommand } from './commands/state.ts';

const program = new Command('unflap')
  .description('unflap renders Argo CD Applications so that they stay Synced and keep their generated passwords.')
  .enablePositionalOptions()
  .version(version, '--version', 'Print the version');

const commands = [
  scanCommand,
  adoptCommand,
  renderCommand,
  explainCommand,
  checkCommand,
  diffCommand,
  serveCommand,
  migrateCommand,
  schemasCommand,
  stateCommand,
  sidecarCommand,
  generateCommand,
];
for (const command of commands) program.addCommand(command);

/** Makes the parser throw instead of exiting, and start its errors with "unflap:". */
function configureErrors(command: CommandUnknownOpts): void {
  command.exitOverride().configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'unflap:')) });
  for (const subcommand of command.commands) configureErrors(subcommand);
}

export async function runCommandLine(args: readonly string[]): Promise<void> {
  configureErrors(program);
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    // The parser has printed its help or its error.
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) process.exitCode = 0;
  }
}
