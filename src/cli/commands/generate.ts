import { UnflapError } from '../../errors.ts';
import { writeObjects } from '../../manifest/write.ts';
import { readRequest } from '../../plugin/environment.ts';
import { renderSource } from '../../sources/render.ts';
import { type Command, defineCommand } from '../command.ts';
import { settingsFor } from '../settings.ts';

export const command: Command = defineCommand({
  usage: '',
  details: "Renders the working directory as Argo CD's environment says, and prints one JSON object on each line.",
  flags: {},
  async run(_flags, operands) {
    if (operands.length > 0) throw new UnflapError('usage', 'generate takes no path; it renders the working directory');
    const { source, config } = await readRequest(process.cwd(), process.env);
    const settings = await settingsFor({}, { sources: [source], config, kubeVersion: source.kubeVersion });
    const { manifests } = await settings.normalize(await renderSource(source));
    return {
      output: writeObjects(
        manifests.map(({ object }) => object),
        'json',
      ),
    };
  },
});
