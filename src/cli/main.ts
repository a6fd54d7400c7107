import { messageOf, UnflapError } from '../support/errors.ts';
import { unknownName } from '../support/suggest.ts';
import { version } from '../support/version.ts';
import { parseArguments } from './arguments.ts';
import type { Outcome } from './command.ts';
import { commands } from './commands.ts';
import { commandHelp, overview } from './help.ts';
import { print } from './output.ts';

async function run([name, ...args]: string[]): Promise<Outcome> {
  if (name === undefined) throw new UnflapError('usage', `no command given\n\n${overview(commands).trimEnd()}`);
  if (name === '--version') return { output: `${version}\n` };
  if (['help', '--help', '-h'].includes(name))
    return args[0] ? run([args[0], '--help']) : { output: overview(commands) };

  const entry = Object.hasOwn(commands, name) ? commands[name] : undefined;
  if (!entry) throw new UnflapError('usage', unknownName('command', name, Object.keys(commands)));
  const { command } = await entry.load();
  if (entry.parses) (await import('./tuning.ts')).tuneForOneRender();
  const flags = { ...command.flags, help: { short: 'h', help: 'Print this help' } };
  const { values, operands } = parseArguments(args, flags);
  return values.help ? { output: commandHelp(name, entry.summary, command, flags) } : command.run(values, operands);
}

async function main(): Promise<void> {
  // If the event loop ran dry first, exit 0 with no output would prune the Application.
  process.exitCode = 2;
  try {
    const { output, exitCode = 0 } = await run(process.argv.slice(2));
    await print(output);
    process.exitCode = exitCode;
  } catch (error) {
    process.stderr.write(`unflap: ${messageOf(error)}\n`);
  }
}

void main();
