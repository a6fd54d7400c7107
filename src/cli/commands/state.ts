import { Command, type CommandUnknownOpts, InvalidArgumentError } from '@commander-js/extra-typings';
import type { Selector } from '../../memory/admin/find.ts';
import type { Store } from '../../memory/stores/store.ts';
import { outputOption, value } from '../flags.ts';
import { action } from '../output.ts';

type StateFlags = Omit<Selector, 'app'> & { readonly stateDir?: string };

const APP = "The Application's name, or NAMESPACE_NAME outside Argo CD's namespace";

const state = new Command('state')
  .summary('List, forget, move or import remembered values')
  .description('List, forget, move or import remembered values. No action prints a value.')
  .option('-n, --namespace <name>', 'Only this destination namespace', value)
  .option('--chart <name>', 'Only this chart', value)
  .option('--release <name>', 'Only this release', value)
  .option('--state-dir <dir>', "A state directory, in place of the sidecar's store", value)
  .configureHelp({ showGlobalOptions: true });

state
  .command('list')
  .description('List what is remembered. Exits with 1 if a certificate needs renewing or a record is damaged.')
  .argument('[app]', APP)
  .addOption(outputOption('The format', ['text', 'json']))
  .option('--warn-days <days>', 'Exit with 1 this long before a certificate expires (default: 60)', wholeNumber)
  .action(action(async (app, flags) => (await import('../state/list.ts')).list(...(await open(app)), flags)));

state
  .command('forget')
  .description('Have the values generated anew on the next render')
  .argument('<app>', APP)
  .option('--certificates', 'Only certificates and their keys')
  .option('--yes', 'With --certificates: go ahead although passwords change too')
  .action(action(async (app, flags) => (await import('../state/change.ts')).forgetAction(...(await open(app)), flags)));

state
  .command('move')
  .description('Follow a rename, or a change of project or repository')
  .argument('<app>', APP)
  .option('--to-app <name>', "The Application's new name", value)
  .option('--to-namespace <name>', 'The new destination namespace', value)
  .option('--to-chart <name>', "The chart's new name", value)
  .option('--to-release <name>', 'The new release name', value)
  .option('--to-project <name>', 'The new project', value)
  .option('--to-repo <url>', 'The new repository', value)
  .action(action(async (app, flags) => (await import('../state/change.ts')).moveAction(...(await open(app)), flags)));

state
  .command('import')
  .description('Adopt live Secrets')
  .argument('<app>', APP)
  .argument('[file]', 'The Secrets, as "kubectl get -o yaml" prints them', '-')
  .option('--project <name>', "The Application's project", value)
  .option('--repo <url>', "The repoURL of the Application's source", value)
  .action(
    action(async (app, file, flags) =>
      (await import('../state/change.ts')).importAction(...(await open(app)), flags, file),
    ),
  );

export const stateCommand: CommandUnknownOpts = state;

async function open(app: string | undefined): Promise<[Store, Selector]> {
  const { stateDir, ...selector }: StateFlags = state.opts();
  const { localMemory, sidecarMemory } = await import('../../memory/settings.ts');
  const memory = stateDir ? localMemory(stateDir) : sidecarMemory(process.env);
  return [await memory.openStore(), { app, ...selector }];
}

function wholeNumber(text: string): number {
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError('It takes a whole number.');
}
