import { Command, type CommandUnknownOpts, Option } from '@commander-js/extra-typings';
import type { Selector } from '../../memory/admin/find.ts';
import type { Memory } from '../../memory/settings.ts';
import { lists, outputOption, value, values, wholeNumber } from '../flags.ts';
import { action } from '../output.ts';

const APP = "The Application's name, or NAMESPACE/NAME outside Argo CD's namespace";

const state = new Command('state')
  .summary('Look after remembered values: list, forget, move, prune, back up')
  .description(
    "Look after the values that charts have generated. Only a backup holds one. The store is the one in your kubeconfig's " +
      'cluster, unless --state-dir or UNFLAP_STATE_DIR names a directory.',
  )
  .option('-n, --namespace <name>', 'Only this destination namespace', value)
  .option('--chart <name>', 'Only this chart', value)
  .option('--release <name>', 'Only this release', value)
  .option('--context <name>', "The kubeconfig's context for Argo CD's cluster (default: the current one)", value)
  .option('--state-namespace <name>', "The sidecar's UNFLAP_STATE_NAMESPACE (default: unflap-state)", value)
  .option('--state-dir <dir>', "A state directory, in place of the cluster's store", value)
  .configureHelp({ showGlobalOptions: true });

state
  .command('list')
  .description('List what is remembered. Exits with 1 if a certificate needs renewing or a record would fail a render.')
  .argument('[app]', APP)
  .addOption(outputOption('The format', ['text', 'json']))
  .option('--warn-days <days>', 'Exit with 1 this long before a certificate expires (default: 60)', wholeNumber)
  .action(action(async (app, flags) => (await import('../state/list.ts')).list(...(await open(app)), flags)));

state
  .command('forget')
  .description('Have the values generated anew on the next render')
  .argument('<app>', APP)
  .option('--certificates', 'Only certificates and their keys')
  .addOption(new Option('--yes', 'Nothing is asked, so this changes nothing').hideHelp())
  .action(action(async (app, flags) => (await import('../state/change.ts')).forgetValues(...(await open(app)), flags)));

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
  .action(action(async (app, flags) => (await import('../state/change.ts')).moveValues(...(await open(app)), flags)));

state
  .command('import')
  .description(
    "Take over a running Application's generated values. With its source, this also says what will still change.",
  )
  .argument('<app>', APP)
  .argument('[file]', 'Its live objects, as "kubectl get -o yaml" prints them', '-')
  .option('--project <name>', "The Application's project", value)
  .option('--repo <url>', "The repoURL of the Application's source", value)
  .optionsGroup('The source:')
  .option(
    '--app <path>',
    'A file with the Application. It also gives the project, repository, namespace, chart and release',
    value,
  )
  .option('--source <path>', 'The chart or the kustomization, in place of --app', value)
  .option('-f, --values <file>', 'A value file for a chart (repeatable)', values)
  .option('--set <key=value>', "A chart's value, as with helm --set (repeatable)", values)
  .option('--kube-version <version>', "The cluster's Kubernetes version", value)
  .option('--api-versions <list>', 'The APIs that the cluster serves, joined by commas (repeatable)', lists)
  .action(
    action(async (app, file, flags) =>
      (await import('../state/import.ts')).importLive(...(await open(app)), file, flags),
    ),
  );

state
  .command('allow')
  .description('Decide on a field that a render has failed over. Its error names the field and the choices.')
  .argument('<app>', APP)
  .option('--keep <field>', "The field's reworded lines keep their values (repeatable)", values)
  .option('--renew <field>', "The field's new lines get new values (repeatable)", values)
  .option('--show <field>', 'The field may show a value that has only been in Secrets (repeatable)', values)
  .action(action(async (app, flags) => (await import('../state/change.ts')).allow(...(await open(app)), flags)));

state
  .command('prune')
  .description('List the records whose Application no longer exists, and with --yes remove them')
  .argument('[app]', APP)
  .option('--yes', 'Remove them. Their values are then lost')
  .action(
    action(async (app, flags) =>
      (await import('../state/prune.ts')).prune(...(await open(app)), { ...state.opts(), ...flags }),
    ),
  );

state
  .command('backup')
  .description('Save every record and published schema in one file. It holds passwords and keys.')
  .argument('<file>', 'The file to write, or - for standard output')
  .action(action(async (file) => (await import('../state/backup.ts')).backUp(...(await open(undefined)), file)));

state
  .command('restore')
  .description('Put back the records that are missing or damaged. The others stay as they are.')
  .argument('<file>', 'A file from "unflap state backup", or - for standard input')
  .argument('[app]', APP)
  .option('--overwrite', 'Also replace the records that differ from the backup')
  .action(
    action(async (file, app, flags) => (await import('../state/backup.ts')).restore(...(await open(app)), file, flags)),
  );

export const stateCommand: CommandUnknownOpts = state;

async function open(app: string | undefined): Promise<[Required<Memory>, Selector]> {
  const { namespace, chart, release, ...store } = state.opts();
  const { administeredMemory } = await import('../../memory/settings.ts');
  return [administeredMemory(store, process.env), { app: app?.replace('/', '_'), namespace, chart, release }];
}
