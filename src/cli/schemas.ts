import { clusterKey } from '../argocd/application.ts';
import { readClusterCrds } from '../config/cluster-crds.ts';
import { requireCrds, writeCrds } from '../config/compact.ts';
import { crdsAt } from '../config/crd-files.ts';
import { publishCrds } from '../config/published-crds.ts';
import { inClusterClient } from '../kubernetes/in-cluster.ts';
import { loadKubeconfig } from '../kubernetes/kubeconfig.ts';
import type { KubeObject } from '../manifest/value.ts';
import { DEFAULT_STATE_NAMESPACE } from '../memory/settings.ts';
import { once } from '../support/cached.ts';
import { count } from '../support/count.ts';
import { messageOf, UnflapError } from '../support/errors.ts';
import { readOperand, STANDARD_INPUT } from '../support/files.ts';

interface SchemasFlags {
  readonly from?: string;
  readonly fromAll?: boolean;
  readonly publish?: boolean;
  readonly destination?: readonly string[];
  readonly context?: string;
  readonly inCluster?: boolean;
  readonly stateNamespace?: string;
}

const kubeconfig = once(() => loadKubeconfig());

export async function schemas(paths: readonly string[], flags: SchemasFlags): Promise<string> {
  checkFlags(paths, flags);
  if (!flags.publish) return writeCrds(await crdsFrom(paths, flags.from));

  const client = flags.inCluster ? inClusterClient() : (await kubeconfig()).client(flags.context);
  const namespace = flags.stateNamespace || process.env.UNFLAP_STATE_NAMESPACE || DEFAULT_STATE_NAMESPACE;
  async function publish(context: string | undefined): Promise<string> {
    const crds = await crdsFrom(paths, context);
    const destinations = flags.destination ?? [(await kubeconfig()).context(context).server, String(context)];
    let report = '';
    for (const destination of new Set(destinations.map(clusterKey))) {
      const changes = await publishCrds(client, namespace, destination, crds);
      report += `${destination}: ${count(crds.length, 'CRD')} published, ${count(changes, 'API group')} changed\n`;
    }
    return report;
  }
  if (!flags.fromAll) return publish(flags.from);

  // One unreachable cluster must not stop the others from being published.
  const [reports, failures]: [string[], string[]] = [[], []];
  for (const { name } of (await kubeconfig()).contexts) {
    await publish(name).then(
      (report) => reports.push(report),
      (error) => failures.push(`context "${name}": ${messageOf(error)}`),
    );
  }
  if (failures.length === 0) return reports.join('');
  throw new UnflapError('cluster', `${failures.join('\n')}\nPublished ${count(reports.length, 'other context')}.`);
}

function checkFlags(paths: readonly string[], flags: SchemasFlags): void {
  const { publish, from, fromAll, destination, context, inCluster, stateNamespace } = flags;
  const faults: [unknown, string][] = [
    [[paths.length > 0, from, fromAll].filter(Boolean).length > 1, 'give only one of paths, --from and --from-all'],
    [
      !publish && (fromAll || destination || context || inCluster || stateNamespace),
      '--from-all, --destination, --context, --in-cluster and --state-namespace need --publish',
    ],
    [publish && !from && !fromAll && !destination, '--publish needs --from CONTEXT, or --destination for files'],
    [fromAll && destination, '--destination names one cluster, so it cannot go with --from-all'],
    [context && inCluster, 'give either --context or --in-cluster'],
  ];
  const [, reason] = faults.find(([applies]) => applies) ?? [];
  if (reason) throw new UnflapError('usage', reason);
}

async function crdsFrom(paths: readonly string[], context: string | undefined): Promise<KubeObject[]> {
  if (context) return readClusterCrds((await kubeconfig()).client(context));
  const crds = (paths.length > 0 ? paths : ['-']).map((path) =>
    path === '-' ? requireCrds([readOperand(path)], STANDARD_INPUT) : crdsAt({ path, name: path }).load([]),
  );
  return (await Promise.all(crds)).flat();
}
