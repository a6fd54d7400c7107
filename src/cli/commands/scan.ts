import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { toJson } from '../../manifest/write.ts';
import { outputOption, values } from '../flags.ts';
import { fleetCommand, fleetOptions } from '../fleet-flags.ts';
import { action } from '../output.ts';

export const scanCommand: CommandUnknownOpts = fleetCommand('scan')
  .summary('Say which Applications flap, why, and whether unflap fixes it')
  .description(
    'List the Applications in your cluster, render each with your own Git and Helm credentials, and compare it with its live objects. ' +
      'A name gives the detail. It changes nothing, and refreshes no Application. ' +
      'It exits with 1 if an Application flaps or could not be read.',
  )
  .option(
    '--app <path>',
    "Take the Applications from a file, a folder or -, in place of the cluster's (repeatable)",
    values,
  )
  .addOption(outputOption('The format', ['text', 'json', 'markdown']))
  .action(
    action(async (names, { output, app, ...flags }) => {
      const report = await (await import('../../fleet/scan.ts')).scan({ ...fleetOptions(names, flags), files: app });
      const { formatScan, scanAsMarkdown } = await import('../text/scan.ts');
      const formats = {
        text: (): string => formatScan(report, names.length > 0),
        json: (): string => `${toJson(report)}\n`,
        markdown: (): string => scanAsMarkdown(report),
      };
      const { settles, drift } = report.totals;
      return { output: formats[output](), exitCode: settles + drift === report.applications.length ? 0 : 1 };
    }),
  );
