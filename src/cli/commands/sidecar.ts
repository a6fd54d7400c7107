import { Command, type CommandUnknownOpts, Option } from '@commander-js/extra-typings';
import { value } from '../flags.ts';
import { action } from '../output.ts';

export const sidecarCommand: CommandUnknownOpts = new Command('sidecar')
  .summary('Run as the plugin sidecar of argocd-repo-server')
  .description(
    'Answer argocd-repo-server on the socket unflap.sock in ARGOCD_PLUGINSOCKFILEPATH. This replaces argocd-cmp-server. ' +
      'With UNFLAP_METRICS_ADDRESS set, also serve /healthz, /readyz and /metrics on that address.',
  )
  .option('--config-dir-path <folder>', 'The folder with plugin.yaml, if you have changed that file', value)
  .addOption(new Option('--worker').hideHelp())
  .action(
    action(async ({ configDirPath, worker }) => {
      if (worker) (await import('../../sidecar/worker.ts')).work();
      else {
        const stopped = new Promise((resolve) => process.on('SIGTERM', resolve).on('SIGINT', resolve));
        const settings = (await import('../../sidecar/settings.ts')).readSettings(configDirPath, process.env);
        const { runSidecar } = await import('../../sidecar/start.ts');
        await runSidecar(settings, [String(process.argv[1]), 'sidecar', '--worker'], stopped);
      }
      return { output: '' };
    }),
  );
