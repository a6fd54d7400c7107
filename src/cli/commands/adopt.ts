import type { CommandUnknownOpts } from '@commander-js/extra-typings';
import { toJson } from '../../manifest/write.ts';
import { UnflapError } from '../../support/errors.ts';
import { outputOption, wholeNumber } from '../flags.ts';
import { fleetCommand, fleetOptions } from '../fleet-flags.ts';
import { action } from '../output.ts';

const DEFAULT_HOLD_HOURS = 24;
const MOST_HOLD_HOURS = 30 * 24;

export const adoptCommand: CommandUnknownOpts = fleetCommand('adopt')
  .summary('Prepare running Applications for the switch to the plugin')
  .description(
    "Store each Application's live passwords and certificates for the sidecar, so that the switch changes no value and restarts no pod. " +
      'Where automated sync could replace them first, it is held until the Application is on the plugin. ' +
      'Running it twice is safe. It exits with 1 if an Application could not be adopted.',
  )
  .option('--all', 'Every Application')
  .option('--dry-run', 'Say what would still change, and write nothing')
  .option('--hold <hours>', 'The longest that automated sync is held; 0 lifts a hold', wholeNumber, DEFAULT_HOLD_HOURS)
  .addOption(outputOption('The format', ['text', 'json']))
  .action(
    action(async (names, { output, all, dryRun, hold, ...flags }) => {
      if (Boolean(all) === Boolean(names.length > 0 || flags.selector || flags.project)) {
        throw new UnflapError('usage', 'give either --all, or names, --selector or --project');
      }
      if (hold > MOST_HOLD_HOURS) throw new UnflapError('usage', `--hold takes at most ${MOST_HOLD_HOURS} hours`);
      const { adopt } = await import('../../fleet/adopt.ts');
      const report = await adopt({ ...fleetOptions(names, flags), dryRun, holdHours: hold });
      const text =
        output === 'json' ? `${toJson(report)}\n` : (await import('../text/adopt.ts')).formatAdoption(report);
      return { output: text, exitCode: report.applications.some(({ failure }) => failure) ? 1 : 0 };
    }),
  );
