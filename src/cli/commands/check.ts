import type { Application } from '../../findings/subject.ts';
import { toJson } from '../../manifest/write.ts';
import { type CheckReport, check } from '../../report/check.ts';
import { applicationOf } from '../application.ts';
import { type Command, choose, defineCommand } from '../command.ts';
import { findingsAsAnnotations, findingsAsText } from '../findings.ts';
import { inputFlags, loadInputs } from '../input.ts';
import { settingsFlags, settingsFor } from '../settings.ts';

const FORMATS = {
  text: findingsAsText,
  json: (report: CheckReport): string => `${toJson(report)}\n`,
  github: findingsAsAnnotations,
};

export const command: Command = defineCommand({
  usage: '[PATH...]',
  details: `
It takes the same sources as render. Several PATHs are one Application; give several with --app to check across them.
It exits with 0 when it finds nothing, 1 when it finds something, and 2 on an error.`,
  flags: {
    output: { short: 'o', value: 'FORMAT', help: 'text (the default), json, or github for workflow annotations' },
    ...inputFlags,
    ...settingsFlags,
  },
  async run(flags, operands) {
    const format = choose('format', flags.output, ['text', 'json', 'github']);
    const applications: Application[] = [];
    for (const input of await loadInputs(flags, operands)) {
      applications.push(await applicationOf(input, await settingsFor(flags, input)));
    }
    const report = check(applications);
    return { output: FORMATS[format](report), exitCode: report.findings.length > 0 ? 1 : 0 };
  },
});
