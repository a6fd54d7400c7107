import { localMemory, sidecarMemory } from '../../memory/settings.ts';
import { UnflapError } from '../../support/errors.ts';
import { type Command, choose, defineCommand } from '../command.ts';
import { forgetAction, importAction, moveAction } from '../state/change.ts';
import { stateFlags } from '../state/flags.ts';
import { list } from '../state/list.ts';

const ACTIONS = {
  list: { run: list, operands: '[APP]', least: 0, most: 1 },
  forget: { run: forgetAction, operands: 'APP', least: 1, most: 1 },
  move: { run: moveAction, operands: 'APP', least: 1, most: 1 },
  import: { run: importAction, operands: 'APP [FILE]', least: 1, most: 2 },
};

export const command: Command = defineCommand({
  usage: 'list|forget|move|import [APP] [FILE]',
  details: `Actions:
  list [APP]         What is remembered. Exits 1 if a certificate needs renewing or a record is damaged.
  forget APP         Have the values generated anew on the next render.
  move APP           Follow a rename, or a change of project or repository.
  import APP [FILE]  Adopt live Secrets, as "kubectl get -o yaml" prints them, from FILE or standard input.

APP is the Application's name, or NAMESPACE_NAME outside Argo CD's namespace. No action prints a value.`,
  flags: stateFlags,
  async run(flags, [given, ...operands]) {
    if (given === undefined) throw new UnflapError('usage', 'state needs an action: list, forget, move or import');
    const name = choose('action', given, ['list', 'forget', 'move', 'import']);
    const action = ACTIONS[name];
    if (operands.length < action.least || operands.length > action.most) {
      throw new UnflapError('usage', `usage: unflap state ${name} ${action.operands}`);
    }
    // Passing over the --to-app of a mistyped "forget" would lose the values.
    const stray = Object.entries(stateFlags).find(([flag, { help }]) => flag in flags && !appliesTo(name, help));
    if (stray) throw new UnflapError('usage', `--${stray[0]} is not a flag of "state ${name}"`);

    const memory = flags['state-dir'] ? localMemory(flags['state-dir']) : sidecarMemory(process.env);
    const [app, file = '-'] = operands;
    const { namespace, chart, release } = flags;
    return action.run(await memory.openStore(), { app, namespace, chart, release }, flags, file);
  },
});

/** A flag that is for one action has its name before its help. */
function appliesTo(action: string, help: string): boolean {
  return !/^[a-z]/.test(help) || help.startsWith(action);
}
