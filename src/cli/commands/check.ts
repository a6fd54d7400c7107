import { dirname } from 'node:path';
import { type CheckReport, check } from '../../findings/check.ts';
import type { Application } from '../../findings/subject.ts';
import { toJson } from '../../manifest/write.ts';
import { applicationOf } from '../application.ts';
import { type Command, choose, defineCommand, type Flags, type FlagValues } from '../command.ts';
import { findingsAsAnnotations, findingsAsText } from '../findings.ts';
import { inputFlags, loadInputs } from '../input.ts';
import { settingsFlags, settingsFor } from '../settings.ts';

const FORMATS = {
  text: findingsAsText,
  json: (report: CheckReport): string => `${toJson(report)}\n`,
  github: findingsAsAnnotations,
};

const checkFlags = {
  output: { short: 'o', value: 'FORMAT', help: 'text (the default), json, or github for workflow annotations' },
  changed: { help: 'PATHs are changed files: check the chart, kustomization or manifest that each belongs to' },
  ...inputFlags,
  ...settingsFlags,
} as const satisfies Flags;

export const command: Command = defineCommand({
  usage: '[PATH...]',
  details: `
It takes the same sources as render. Given several folders or Applications, it also checks across them.
It exits with 0 when it finds nothing, 1 when it finds something, and 2 on an error.`,
  flags: checkFlags,
  async run(flags, operands) {
    const format = choose('format', flags.output, ['text', 'json', 'github']);
    const report = check(await (flags.changed ? loadChanged : load)(flags, operands));
    return { output: FORMATS[format](report), exitCode: report.findings.length > 0 ? 1 : 0 };
  },
});

async function load(flags: FlagValues<typeof checkFlags>, paths: string[]): Promise<Application[]> {
  const applications: Application[] = [];
  for (const input of await loadInputs(flags, paths)) {
    applications.push(await applicationOf(input, await settingsFor(flags, input)));
  }
  return applications;
}

async function loadChanged(flags: FlagValues<typeof checkFlags>, files: string[]): Promise<Application[]> {
  const { affectedBy } = await import('../../pipeline/changed-files.ts');
  const applications: Application[] = [];
  for (const path of affectedBy(files)) {
    for (const input of await loadInputs({ ...flags, 'allow-empty': true }, [path])) {
      // A file alone would miss the .unflap.yaml beside it.
      const [folder = input] = input.sources.length > 0 ? [] : await loadInputs(flags, [dirname(path)]);
      // Two overlays of one base hold the same resources, for different clusters.
      applications.push({ ...(await applicationOf(input, await settingsFor(flags, folder))), cluster: path });
    }
  }
  return applications;
}
