import type { Manifest } from '../../manifest/value.ts';
import { writeObjects } from '../../manifest/write.ts';
import { mayRemember, sidecarMemory } from '../../memory/settings.ts';
import { readRequest } from '../../plugin/environment.ts';
import { kindOf } from '../../sources/kind.ts';
import { renderSource } from '../../sources/render.ts';
import { UnflapError } from '../../support/errors.ts';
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

    async function finish(rendered: readonly Manifest[]): Promise<string> {
      const objects = (await settings.normalize(rendered)).manifests.map(({ object }) => object);
      return writeObjects(objects, 'json');
    }

    if (kindOf(source) !== 'helm' || !mayRemember(source.app, process.env)) {
      return { output: await finish(await renderSource(source)) };
    }
    const { withHelm } = await import('../../sources/helm/prepare.ts');
    const { remember } = await import('../../memory/remember.ts');
    const finisher = {
      finish,
      key: JSON.stringify([settings.fingerprint, source.kubeVersion, source.options.allowEmpty]),
    };
    return {
      output: await withHelm(source, (helm) => remember(helm, source.app, sidecarMemory(process.env), finisher)),
    };
  },
});
