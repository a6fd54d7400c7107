import { Command, type CommandUnknownOpts } from '@commander-js/extra-typings';
import { action } from '../output.ts';

const collect = (value: string, values: string[] = []): string[] => [...values, value];

export const schemasCommand: CommandUnknownOpts = new Command('schemas')
  .summary('Turn CRDs into a compact schema file, or publish them to the sidecar')
  .description(`Turn CRDs into a compact schema file, to name under "crds" in .unflap.yaml:

  kubectl get crd -o json | unflap schemas > crds.json

Or copy a destination cluster's CRDs to Argo CD's cluster, where the sidecar reads them:

  unflap schemas --publish --from production --context argocd`)
  .argument('[path...]', 'A file or a folder of CRDs, or - for standard input (default: -)')
  .option('--from <context>', 'Read the CRDs from the cluster of this kubeconfig context')
  .option('--publish', "Store the schemas in Argo CD's cluster instead of printing them")
  .option('--from-all', 'With --publish: publish the cluster of each context in the kubeconfig')
  .option(
    '--destination <cluster>',
    'With --publish: the destination.server or destination.name that Applications use; repeatable (default: the URL and name of the context)',
    collect,
  )
  .option('--context <name>', "With --publish: the context of Argo CD's cluster (default: the current one)")
  .option('--in-cluster', "With --publish: Argo CD's cluster is the one that this pod runs in")
  .option('--state-namespace <name>', "With --publish: the sidecar's UNFLAP_STATE_NAMESPACE (default: unflap-state)")
  .action(action(async (paths, flags) => ({ output: await (await import('../schemas.ts')).schemas(paths, flags) })));
