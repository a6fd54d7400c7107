import { writeObjects } from '../../manifest/write.ts';
import { type Command, choose, defineCommand } from '../command.ts';
import { inputFlags, loadInputs } from '../input.ts';
import { settingsFlags, settingsFor } from '../settings.ts';

export const command: Command = defineCommand({
  usage: '[PATH...]',
  details: 'A PATH is a Helm chart, a kustomization, a directory, a file, or - for standard input. The default is ".".',
  flags: {
    output: { short: 'o', value: 'FORMAT', help: 'yaml (the default), or json with one object on each line' },
    ...inputFlags,
    ...settingsFlags,
  },
  async run(flags, operands) {
    const format = choose('format', flags.output, ['yaml', 'json']);
    let output = '';
    for (const input of await loadInputs(flags, operands)) {
      const settings = await settingsFor(flags, input);
      const { manifests } = await settings.normalize(await input.render());
      output += writeObjects(
        manifests.map(({ object }) => object),
        format,
      );
    }
    return { output };
  },
});
