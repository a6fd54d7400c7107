import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { UnflapError } from '../../support/errors.ts';
import { value } from '../flags.ts';
import { action } from '../output.ts';

export const migrateCommand: CommandUnknownOpts = new Command('migrate')
  .summary('Move Applications to the plugin, or back')
  .description(
    'Rewrite the sources of Applications and ApplicationSets, so that they use the plugin. The rest of each file stays as it is. ' +
      'If one of them cannot be migrated, nothing is printed or written. ' +
      'Standard error says which Applications need "unflap adopt" first, or will rotate generated values.',
  )
  .argument('<path...>', 'A file or a folder of Applications, or - for standard input')
  .option('-w, --write', 'Edit the files instead of printing them')
  .option('--revert', 'Go back from the plugin to native sources')
  .option(
    '--repo <dir>',
    'The Git checkout with the charts and manifests (default: the one that holds each file)',
    value,
  )
  .option('--no-render', 'Do not pull and render charts to look for generated values')
  .action(
    action(async (paths, { write, ...options }) => {
      if (write && paths.includes('-')) throw new UnflapError('usage', '--write cannot edit standard input');
      const { migrate } = await import('../../pipeline/migrate.ts');
      const { joinFiles, saveFiles } = await import('../../migrate/files.ts');
      const { printable, tell } = await import('../text/terminal.ts');
      const { files, refusals, advice } = await migrate(paths, options);
      if (refusals.length > 0) {
        throw new UnflapError('migration', refusals.map(({ message }) => printable(message)).join('\nunflap: '));
      }
      for (const text of advice) tell(text);
      const changed = files.filter(({ isChanged }) => isChanged);
      if (changed.length === 0) tell(`nothing to do: no source ${options.revert ? 'uses unflap' : 'is native'}`);
      if (!write) return { output: joinFiles(files) };
      saveFiles(changed);
      for (const { file } of changed) tell(`rewrote ${file}`);
      return { output: '' };
    }),
  );
