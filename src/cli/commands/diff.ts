import { type Desired, diff } from '../../diff/diff.ts';
import { readManifests } from '../../manifest/read.ts';
import type { Manifest } from '../../manifest/value.ts';
import { toJson } from '../../manifest/write.ts';
import { UnflapError } from '../../support/errors.ts';
import { readStandardInput, readText, STANDARD_INPUT } from '../../support/files.ts';
import { type Command, choose, defineCommand } from '../command.ts';
import { formatDiff } from '../diff-text.ts';
import { inputFlags, loadInputs } from '../input.ts';
import { settingsFlags, settingsFor } from '../settings.ts';

export const command: Command = defineCommand({
  usage: '[PATH...]',
  details: `
Without --live it reads the current cluster through kubectl, and changes nothing there.
It exits with 0 when only noise differs, and with 1 when more does.`,
  flags: {
    live: {
      value: 'FILE',
      repeats: true,
      help: 'Live objects as "kubectl get -o yaml" prints them, or - for standard input',
    },
    context: { value: 'NAME', help: "kubectl's context (default: the current one)" },
    output: { short: 'o', value: 'FORMAT', help: 'text (the default) or json' },
    ...inputFlags,
    ...settingsFlags,
  },
  async run(flags, operands) {
    const format = choose('format', flags.output, ['text', 'json']);
    if (flags.live && flags.context) throw new UnflapError('usage', 'give either --live or --context, not both');
    if (flags.live?.includes('-') && operands.includes('-')) {
      throw new UnflapError('usage', 'standard input can hold the desired objects or the live ones, not both');
    }
    const applications: Desired[] = [];
    for (const input of await loadInputs(flags, operands)) {
      const settings = await settingsFor(flags, input);
      applications.push({ normalized: await settings.normalize(await input.render()), namespace: input.namespace });
    }
    const live = flags.live?.flatMap(readLive) ?? (await import('../kubectl.ts')).getLive(applications, flags.context);
    const report = diff(applications, live);
    return { output: format === 'json' ? `${toJson(report)}\n` : formatDiff(report), exitCode: report.clean ? 0 : 1 };
  },
});

function readLive(file: string): Manifest[] {
  return file === '-' ? readManifests(readStandardInput(), STANDARD_INPUT) : readManifests(readText(file), file);
}
