import { writeObjects } from '../../manifest/write.ts';
import { type Command, choose, defineCommand } from '../command.ts';
import { inputFlags, loadInputs } from '../input.ts';
import { settingsFlags, settingsFor } from '../settings.ts';

export const command: Command = defineCommand({
  usage: '[PATH...]',
  details: 'A PATH is a Helm chart, a kustomization, a directory, a file, or - for standard input. The default is ".".',
  flags: {
    output: { short: 'o', value: 'FORMAT', help: 'yaml (the default), or json with one object on each line' },
    'state-dir': { value: 'DIR', help: "Remember a chart's generated values in this directory" },
    ...inputFlags,
    ...settingsFlags,
  },
  async run(flags, operands) {
    const format = choose('format', flags.output, ['yaml', 'json']);
    const stateDir = flags['state-dir'];
    const renderer = stateDir ? (await import('../../memory/local.ts')).rememberingIn(stateDir) : undefined;
    let output = '';
    for (const input of await loadInputs(flags, operands)) {
      const settings = await settingsFor(flags, input);
      const { manifests } = await settings.normalize(await input.render(renderer));
      output += writeObjects(
        manifests.map(({ object }) => object),
        format,
      );
    }
    return { output };
  },
});
